package io.messagingfailure.internal.failure;

import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.port.Attempts;

/** What the outage guard needs to know of a lane's inbox. */
public interface FailedRows {

    int count(Attempts.Standing standing);

    /** Whether a later message of its key waits in the inbox. */
    boolean hasFollower(Message message);

    /** Whether no message waits at all. */
    boolean isEmpty();

    default int doubted() {
        return count(Attempts.Standing.DOUBTED) + count(Attempts.Standing.HELD);
    }
}
