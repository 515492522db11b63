package io.messagingfailure.kafka.claim;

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
     * What Kafka knows of a partition.
     *
     * @param resetOffset where {@code auto.offset.reset} starts; it means nothing if an offset is committed
     * @param topicId null if the broker has none
     */
    record Facts(
            @Nullable Offset committed,
            long logStart,
            long logEnd,
            long resetOffset,
            @Nullable String topicId) {}

    final class UnavailableException extends RuntimeException {

        @Serial
        private static final long serialVersionUID = 1L;

        public UnavailableException(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    Map<Assignment, Facts> inspect(List<Assignment> assignments);

    /** Commits synchronously, which fails for a member that the group has evicted. */
    void commit(Map<Assignment, Offset> offsets);

    /** Seeks, and then runs {@code afterSeeking} before any further record is delivered. */
    void seek(Map<Assignment, Long> offsets, Runnable afterSeeking);
}
