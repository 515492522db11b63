package io.messagingfailure.internal.port;

import io.messagingfailure.deadletter.Failure;
import org.jspecify.annotations.Nullable;

/**
 * An operator's request about the messages that have failed and wait in the inbox.
 *
 * @param id that of its audit row
 * @param givesUp whether they are to become dead letters, rather than be tried now
 * @param at when it was made, in epoch milliseconds
 * @param receivedBy messages that came later are not meant
 * @param failedBy nor are those whose last failure is later
 * @param cause null for every cause
 */
public record WaitingRequest(
        long id,
        boolean givesUp,
        long at,
        long receivedBy,
        long failedBy,
        @Nullable Cause cause) {

    /** For this long, and while the handler is paused, a request to give up also reaches whoever claims a partition. */
    private static final long HANDED_ON_MILLIS = 3_600_000;

    /** It has the {@link StoredTrace#code} too, since one type of exception can stand for many errors. */
    public record Cause(String rootCauseType, String frame, String code) {

        public static Cause of(Failure failure) {
            return new Cause(failure.rootCauseType(), failure.frame(), new StoredTrace(failure).code());
        }
    }

    public boolean covers(Cause other, long receivedAt, long failedAt) {
        return receivedAt <= receivedBy && failedAt <= failedBy && (cause == null || cause.equals(other));
    }

    /** For whoever learns of it later: rows that have failed since it was made are not the ones that were meant. */
    public WaitingRequest handedOn() {
        return new WaitingRequest(id, givesUp, at, receivedBy, Math.min(failedBy, at), cause);
    }

    public boolean isHandedOn(long now, boolean paused) {
        return givesUp && (paused || now - at < HANDED_ON_MILLIS);
    }
}
