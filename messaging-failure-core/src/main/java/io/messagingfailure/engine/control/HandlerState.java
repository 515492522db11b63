package io.messagingfailure.engine.control;

/** What a lane is doing. A handler is in the last of these states that any of its lanes is in. */
public enum HandlerState {
    /** It is not started, or the application is shutting down. */
    NOT_STARTED,
    RUNNING,
    /** It waits: for an operator, a bypassed failure, the store, the breaker, or room in the inbox. */
    PAUSED,
    /** The outage guard holds back all its messages or those that fail, and probes. */
    SUSPENDED,
    /** A failure stopped it. It needs an operator or a restart. */
    STOPPED,
    /** Too many calls have outlived their timeout and ignore the interrupt, or the database does not answer. */
    STUCK
}
