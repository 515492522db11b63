package io.messagingfailure.internal.metrics;

import io.messagingfailure.deadletter.Envelope;
import io.micrometer.observation.Observation;
import java.util.List;

/** The context of the observation of one handler call. */
final class CallContext extends Observation.Context {

    private final List<Envelope> repeated;

    CallContext(List<Envelope> repeated) {
        this.repeated = repeated;
    }

    /** Those of the call's records that are retries or replays. */
    List<Envelope> repeated() {
        return repeated;
    }
}
