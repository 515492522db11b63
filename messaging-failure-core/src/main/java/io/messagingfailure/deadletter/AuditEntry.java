package io.messagingfailure.deadletter;

import java.time.Instant;

/**
 * One action of an operator.
 *
 * @param id its {@link ActionResult#actionId()}
 * @param target the ids, the filter without its key, or the handler
 * @param count how many dead letters it changed, or how many waiting messages it was about; else 0
 */
public record AuditEntry(long id, Instant at, String actor, Action action, String target, long count) {

    /** What was done. */
    public enum Action {
        REPLAY,
        /** An edit with its replay. */
        EDIT,
        DISCARD,
        PAUSE,
        RESUME,
        RELEASE,
        /** The cancelling of a replay. */
        CANCEL,
        /** A request to try waiting messages now. */
        RETRY,
        /** A request to make dead letters of waiting messages. */
        GIVE_UP
    }
}
