package io.messagingfailure.engine.port;

import org.jspecify.annotations.Nullable;

/** The position rows of one consumer group, as claiming needs them. Every method may throw {@link StoreException}. */
public interface Positions {

    /**
     * A position row.
     *
     * @param token random, and permanent: it ties the offsets in Kafka to this database
     * @param topicId Kafka's id of the topic, where the broker gives one
     */
    record Row(Position position, String token, @Nullable String topicId) {}

    @Nullable
    Row read(Partition partition);

    /** Inserts the row unless the partition has one, and returns the row that it has now. */
    Row createIfAbsent(Row row);

    /**
     * Replaces the row, but not its token, if its version is still {@code claimed.version() - 1}.
     *
     * @return false if the version differs, or another transaction held the row for longer than a few seconds
     */
    boolean claim(Position claimed, @Nullable String topicId);

    /** Clears the owner if it is still that of {@code position}, and leaves the version. Waits briefly for a lock. */
    void release(Position position);
}
