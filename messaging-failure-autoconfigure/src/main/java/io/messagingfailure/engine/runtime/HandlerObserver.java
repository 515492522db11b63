package io.messagingfailure.engine.runtime;

import io.messagingfailure.engine.port.LaneListener;
import io.messagingfailure.engine.port.Status;

/** A bean that follows what handlers do. What it throws is logged and changes nothing. */
public interface HandlerObserver {

    /** Called once for each handler, before it starts. */
    default LaneListener listenerFor(HandlerInfo handler) {
        return new LaneListener() {};
    }

    default void stateChanged(HandlerInfo handler, Status before, Status now) {}
}
