package io.messagingfailure.internal.runtime;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.port.LaneListener;

/** A bean that follows what handlers do. What it throws is logged and changes nothing. */
public interface HandlerObserver {

    /** Called once for each handler, before it starts. */
    default LaneListener listenerFor(HandlerInfo handler) {
        return new LaneListener() {};
    }

    default void stateChanged(HandlerInfo handler, Status before, Status now) {}
}
