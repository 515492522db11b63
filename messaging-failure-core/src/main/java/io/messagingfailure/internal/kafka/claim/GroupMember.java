package io.messagingfailure.internal.kafka.claim;

import io.messagingfailure.internal.port.LogId;
import io.messagingfailure.internal.port.Partition;
import java.io.Serial;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What claiming asks of a member of the consumer group. The lane's thread calls it, and each method waits for Kafka.
 * Each throws {@link UnavailableException} if Kafka refuses or does not answer, and also if one of the assignments has
 * ended, even though the member may have been given the partition again since.
 */
public interface GroupMember {

    record Offset(long offset, String metadata) {}

    /**
     * An offset to read from.
     *
     * @param epoch no record before it has a higher leader epoch. With one, Kafka tells whether the log has been cut
     *     off below the offset, even if it has grown again since
     */
    record Place(long offset, @Nullable Integer epoch) {}

    /**
     * What Kafka knows of a partition.
     *
     * @param newFrom the first record that was written since this consumer came to the cluster, or else the end
     * @param resetOffset where {@link ClaimSettings.Reset#LATER} starts
     * @param partitions how many the topic has
     */
    record Facts(
            @Nullable Offset committed,
            long logStart,
            long logEnd,
            long newFrom,
            long resetOffset,
            LogId log,
            int partitions) {}

    final class UnavailableException extends RuntimeException {

        @Serial
        private static final long serialVersionUID = 1L;

        public UnavailableException(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    /** Why the member has been unable to read for a while, or null. It neither waits nor throws. */
    default @Nullable String obstacle() {
        return null;
    }

    /** All partitions of the handler's topics, whichever member has them. */
    List<Partition> subscribed();

    Map<Assignment, Facts> inspect(List<Assignment> assignments);

    /** Commits synchronously, which fails for a member that the group has evicted. */
    void commit(Map<Assignment, Offset> offsets);

    /** Seeks, and then runs {@code afterSeeking} before any further record is delivered. */
    void seek(Map<Assignment, Place> places, Runnable afterSeeking);
}
