package io.messagingfailure.internal.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Header;
import io.messagingfailure.internal.port.Origins;
import io.micrometer.observation.Observation;
import io.micrometer.tracing.Link;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.TraceContext;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import io.micrometer.tracing.propagation.Propagator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;

/** Makes the span of a handler call, as a child of a producer's span or with links to producers' spans. */
public final class CallTracing extends DefaultTracingObservationHandler implements Ordered {

    /** As many as OpenTelemetry keeps by default. */
    private static final int MAX_LINKS = 128;

    private final Propagator propagator;

    public CallTracing(Tracer tracer, Propagator propagator) {
        super(tracer);
        this.propagator = propagator;
    }

    /** Only the first tracing handler that supports a context is used, so it goes before Boot's. */
    @Override
    public int getOrder() {
        return 0;
    }

    @Override
    public boolean supportsContext(Observation.@Nullable Context context) {
        return context instanceof CallContext;
    }

    @Override
    public void onStart(Observation.Context context) {
        Origins origins = ((CallContext) context).origins();
        Envelope continued = origins.continued();
        Span.Builder span =
                continued == null ? getTracer().spanBuilder() : propagator.extract(continued, CallTracing::header);
        origins.linked().stream()
                .limit(MAX_LINKS)
                .map(this::producerOf)
                .flatMap(Optional::stream)
                .distinct()
                .forEach(producer -> span.addLink(new Link(producer)));
        getTracingContext(context).setSpan(span.kind(Span.Kind.CONSUMER).start());
    }

    /** A propagator shows what it has read only as the parent of a span, so one is started and never reported. */
    private Optional<TraceContext> producerOf(Envelope record) {
        Span probe = propagator.extract(record, CallTracing::header).start();
        TraceContext child = probe.context();
        String parentId = child.parentId();
        probe.abandon();
        if (parentId == null || parentId.matches("0*")) {
            return Optional.empty();
        }
        return Optional.of(getTracer()
                .traceContextBuilder()
                .traceId(child.traceId())
                .spanId(parentId)
                .sampled(Boolean.TRUE.equals(child.sampled()))
                .build());
    }

    private static @Nullable String header(Envelope record, String name) {
        byte[] last = null;
        for (Header header : record.headers()) {
            last = header.name().equals(name) ? header.value() : last;
        }
        return last == null ? null : new String(last, UTF_8);
    }
}
