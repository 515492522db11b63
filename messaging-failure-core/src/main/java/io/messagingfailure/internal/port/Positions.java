package io.messagingfailure.internal.port;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The position rows of one consumer group, as claiming needs them. Every method may throw {@link StoreException}. */
public interface Positions {

    /**
     * A position row.
     *
     * @param token random, and permanent: it ties the offsets in Kafka to this database
     */
    record Row(Position position, String token, LogHistory logs) {}

    @Nullable
    Row read(Partition partition);

    /** The rows of all the group's partitions, in any order. */
    List<Row> readAll();

    /** Inserts the row unless the partition has one, and returns the row that it has now. */
    Row createIfAbsent(Row row);

    /** Inserts all the rows at once, or none if one of their partitions has a row. */
    void createTogether(List<Row> rows);

    /**
     * Replaces the row, but not its token, if its version is still {@code claimed.version() - 1}.
     *
     * @return false if the version differs, or another transaction held the row for longer than a few seconds
     */
    boolean claim(Position claimed, LogHistory logs);

    /** Deletes the partition's {@link FailedKey}s, so that its dead letters count as overtaken. */
    void overtakeAll(Partition partition);

    /** Sets {@link LogHistory#doubted}, and disturbs no owner. */
    void doubt(Partition partition, LogId log);

    /** Asks the group's owners for a sign of life. Each that is not in a call raises its versions within seconds. */
    void callOwners();

    /** Clears the owner if it is still that of {@code position}, and leaves the version. Waits briefly for a lock. */
    void release(Position position);
}
