package io.messagingfailure.internal.operations;

import io.messagingfailure.deadletter.AuditEntry;
import io.messagingfailure.deadletter.ReplayProgress;
import org.jspecify.annotations.Nullable;

/**
 * An entry of the audit trail, with what has come of it.
 *
 * @param progress null unless it is a replay or an edit
 * @param stopped why a replay was stopped, if it was
 * @param failedWith the cause of a dead letter that has failed again in it
 */
public record Action(
        AuditEntry entry,
        Stage stage,
        @Nullable ReplayProgress progress,
        int perSecond,
        @Nullable Stop stopped,
        @Nullable String failedWith) {

    /** How far the request itself has come with queueing or deleting. */
    public enum Stage {
        WORKING,
        DONE,
        /** It ended half-way, with its instance or its database connection. */
        INTERRUPTED
    }

    /** Why a replay was stopped. The names are stored. */
    public enum Stop {
        CANCELLED,
        FAILING
    }
}
