package io.messagingfailure.internal.failure;

import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.port.Attempts;
import org.jspecify.annotations.Nullable;

/** What the outage guard needs to know of a lane's inbox. */
public interface FailedRows {

    int count(Attempts.Standing standing);

    /** Whether a later message of its key waits in the inbox. */
    boolean hasFollower(Message message);

    /** Whether a message of the key waits in the inbox, and has not been tried. */
    boolean hasUntriedHead(@Nullable Long key);

    default int doubted() {
        return count(Attempts.Standing.DOUBTED) + count(Attempts.Standing.HELD);
    }
}
