package io.messagingfailure.internal.port;

import io.messagingfailure.deadletter.Envelope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a lane's partitions and records come from. Except for {@link #refill}, only the lane's thread calls it. */
public interface Source {

    /** Claimed partitions that the lane must let go of now. It answers with {@link #release} for each. */
    List<Partition> revoked();

    /**
     * Claims those assigned partitions that are not claimed and can be now. Their records then start at the position.
     *
     * @throws StoreException if the positions cannot be reached
     * @throws StopException if a partition can never be claimed as things are
     */
    List<Position> claim();

    /**
     * Claims the partitions that a topic had in an earlier log and now lacks, if its partition 0 is claimed. They have
     * no records, and the lane must {@link #release} each within the same step.
     *
     * @throws StoreException if the positions cannot be reached
     */
    default List<Position> claimVanished() {
        return List.of();
    }

    /** Why assigned partitions have been impossible to claim for a while, or null. */
    default @Nullable String obstacle() {
        return null;
    }

    /** Ends a claim in good order. It does not throw. */
    void release(Position position);

    /** Forgets the claim and the buffered records, so that {@link #claim} takes the partition afresh if it can. */
    void abandon(Partition partition);

    /** How many records {@link #take} could give. */
    int buffered();

    /** Removes records of claimed partitions in arrival order, up to either limit but at least one if there is any. */
    List<Envelope> take(int maxRecords, long maxBytes);

    /** The first of the records that {@link #take} would give now, perhaps none. They stay where they are. */
    default List<Envelope> peek(int maxRecords, long maxBytes) {
        return List.of();
    }

    /** Says that now is a good moment to fetch more, as a processor has become free. Any thread may call it. */
    default void refill() {}

    /** Says that the partition's position has been committed, so that Kafka's offset may follow. */
    void settled(Partition partition, long offset);
}
