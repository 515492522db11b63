package io.messagingfailure.internal.metrics;

import io.messagingfailure.internal.port.Origins;
import io.micrometer.observation.Observation;

/** The context of the observation of one handler call. */
final class CallContext extends Observation.Context {

    private final Origins origins;

    CallContext(Origins origins) {
        this.origins = origins;
    }

    Origins origins() {
        return origins;
    }
}
