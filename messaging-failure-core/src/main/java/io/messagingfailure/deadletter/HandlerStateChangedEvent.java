package io.messagingfailure.deadletter;

/**
 * The application event for a change of a handler's state in this instance.
 *
 * @param reason names exception types but never quotes their messages; empty if there is nothing to say
 */
public record HandlerStateChangedEvent(String handler, State before, State now, String reason) {

    /** What a handler is doing. */
    public enum State {
        /** It is not started, or the application is shutting down. */
        NOT_STARTED,
        RUNNING,
        /** It waits: for an operator, a bypassed failure, the store, the breaker, or room in the inbox. */
        PAUSED,
        /** The outage guard holds it back and probes. */
        SUSPENDED,
        /** A failure stopped it. It needs an operator or a restart. */
        STOPPED,
        /** Too many calls have outlived their timeout and ignore the interrupt, or the database does not answer. */
        STUCK
    }
}
