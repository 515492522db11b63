package io.messagingfailure.internal.metrics;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.Origins;
import io.messagingfailure.internal.runtime.HandlerObserver;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** The meters of what handlers do in this instance. All of them exist before a handler starts. */
public final class HandlerMeters implements HandlerObserver {

    private final MeterRegistry registry;
    private final Map<String, HandlerState> states = new ConcurrentHashMap<>();

    public HandlerMeters(MeterRegistry registry) {
        this.registry = registry;
    }

    @Override
    public LaneListener listenerFor(HandlerInfo handler) {
        Tags tags = Tags.of("handler", handler.name());
        states.put(handler.name(), HandlerState.NOT_STARTED);
        for (HandlerState state : HandlerState.values()) {
            Gauge.builder("messaging.handler.state", () -> states.get(handler.name()) == state ? 1 : 0)
                    .description("1 for the state that the handler is in, and 0 for the others")
                    .tags(tags.and("state", state.name().toLowerCase(Locale.ROOT)))
                    .register(registry);
        }
        return new Meters(tags);
    }

    @Override
    public void stateChanged(HandlerInfo handler, Status before, Status now) {
        states.put(handler.name(), now.state());
    }

    private final class Meters implements LaneListener {

        private final Tags tags;
        private final Map<Count, Counter> counters = new EnumMap<>(Count.class);
        private final Counter deadLetters;
        private final DistributionSummary sizes;
        private final Timer successes;
        private final Timer failures;
        private final AtomicInteger inFlight = new AtomicInteger();

        Meters(Tags tags) {
            this.tags = tags;
            for (Count count : Count.values()) {
                counters.put(count, counter(count));
            }
            deadLetters = counter("messaging.dead.lettered", "Messages stored as dead letters");
            sizes = DistributionSummary.builder("messaging.batch.size")
                    .description("Messages in one call of the handler")
                    .tags(tags)
                    .register(registry);
            successes = timer("success");
            failures = timer("failure");
            Gauge.builder("messaging.calls.in.flight", inFlight::get)
                    .description("Calls of the handler that have begun and not ended")
                    .tags(tags)
                    .register(registry);
        }

        private Counter counter(Count count) {
            return switch (count) {
                case HANDLED -> counter("messaging.handled", "Messages whose handling committed");
                case RETRIED -> counter("messaging.retried", "Retries of messages, in place or scheduled");
                case DISCARDED -> counter("messaging.discarded", "Messages dropped by a discard rule");
                case BYPASSED -> counter("messaging.bypassed", "Messages in calls whose failure was bypassed");
                case REQUEUED -> counter("messaging.requeued", "Messages whose dead letter could not be written yet");
                case DUPLICATE -> counter("messaging.duplicates", "Messages dropped because their id had been seen");
                case OVERTAKEN ->
                    counter("messaging.replays.overtaken", "Queued replays that were skipped as overtaken");
                case SKIPPED -> counter("messaging.tombstones.skipped", "Tombstones that were skipped");
            };
        }

        private Counter counter(String name, String description) {
            return Counter.builder(name).description(description).tags(tags).register(registry);
        }

        private Timer timer(String outcome) {
            return Timer.builder("messaging.batch.duration")
                    .description("One call of the handler, with its transaction")
                    .tags(tags.and("outcome", outcome))
                    .register(registry);
        }

        @Override
        public void counted(Count count, int messages) {
            requireNonNull(counters.get(count)).increment(messages);
        }

        @Override
        public void deadLettered(DeadLetter deadLetter) {
            deadLetters.increment();
        }

        @Override
        public CallScope calling(int size, Origins origins) {
            sizes.record(size);
            Timer.Sample sample = Timer.start(registry);
            inFlight.incrementAndGet();
            return failure -> {
                inFlight.decrementAndGet();
                sample.stop(failure == null ? successes : failures);
            };
        }
    }
}
