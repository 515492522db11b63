package io.messagingfailure.internal.port;

import io.messagingfailure.deadletter.Failure;
import org.jspecify.annotations.Nullable;

/**
 * An operator's request about the messages that have failed and wait in the inbox.
 *
 * @param id that of its audit row
 * @param givesUp whether they are to become dead letters, rather than be tried now
 * @param at when it was made, in epoch milliseconds
 * @param rootCauseType with {@code frame}, the cause that it is about; null for every cause
 */
public record WaitingRequest(
        long id, boolean givesUp, long at, @Nullable String rootCauseType, String frame) {

    public boolean covers(Failure failure) {
        return rootCauseType == null
                || (rootCauseType.equals(failure.rootCauseType()) && frame.equals(failure.frame()));
    }
}
