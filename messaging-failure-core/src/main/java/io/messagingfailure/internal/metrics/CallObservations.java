package io.messagingfailure.internal.metrics;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.Origins;
import io.messagingfailure.internal.runtime.HandlerObserver;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.io.Serial;

/** Observes each handler call with its transaction. The observation is current while the handler runs. */
public final class CallObservations implements HandlerObserver {

    /** Stands in for a call's failure, whose message may quote a payload. */
    private static final class CallFailed extends RuntimeException {

        @Serial
        private static final long serialVersionUID = 1L;

        CallFailed(Throwable failure) {
            super(failure.getClass().getName(), null, false, false);
        }
    }

    private final ObservationRegistry registry;

    public CallObservations(ObservationRegistry registry) {
        this.registry = registry;
    }

    @Override
    public LaneListener listenerFor(HandlerInfo handler) {
        return new LaneListener() {
            @Override
            public CallScope calling(int size, Origins origins) {
                return observe(handler, size, origins);
            }
        };
    }

    private LaneListener.CallScope observe(HandlerInfo handler, int size, Origins origins) {
        Observation observation = Observation.createNotStarted(
                        "messaging.call", () -> new CallContext(origins), registry)
                .contextualName(handler.name() + " process")
                .lowCardinalityKeyValue("handler", handler.name())
                .highCardinalityKeyValue("messaging.consumer.group.name", handler.group())
                .highCardinalityKeyValue("messaging.batch.message_count", Integer.toString(size))
                .start();
        Observation.Scope scope = observation.openScope();
        return failure -> {
            try (scope) {
                if (failure != null) {
                    observation.error(new CallFailed(failure));
                }
            } finally {
                observation.stop();
            }
        };
    }
}
