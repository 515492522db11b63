package io.messagingfailure.internal.runtime;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.DeadLetterStoredEvent;
import io.messagingfailure.deadletter.HandlerStateChangedEvent;
import io.messagingfailure.deadletter.HandlerStateChangedEvent.State;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.port.LaneListener;
import org.springframework.context.ApplicationEventPublisher;

/** Publishes dead letters and changes of state as application events. */
public final class HandlerEvents implements HandlerObserver {

    private final ApplicationEventPublisher events;

    public HandlerEvents(ApplicationEventPublisher events) {
        this.events = events;
    }

    @Override
    public LaneListener listenerFor(HandlerInfo handler) {
        return new LaneListener() {
            @Override
            public void deadLettered(DeadLetter deadLetter) {
                events.publishEvent(new DeadLetterStoredEvent(deadLetter));
            }
        };
    }

    @Override
    public void stateChanged(HandlerInfo handler, Status before, Status now) {
        events.publishEvent(new HandlerStateChangedEvent(handler.name(), state(before), state(now), now.reason()));
    }

    private static State state(Status status) {
        return switch (status.state()) {
            case NOT_STARTED -> State.NOT_STARTED;
            case RUNNING -> State.RUNNING;
            case PAUSED -> State.PAUSED;
            case SUSPENDED -> State.SUSPENDED;
            case STOPPED -> State.STOPPED;
            case STUCK -> State.STUCK;
        };
    }
}
