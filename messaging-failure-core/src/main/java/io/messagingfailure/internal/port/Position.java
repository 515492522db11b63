package io.messagingfailure.internal.port;

import org.jspecify.annotations.Nullable;

/**
 * A partition's row as its owner holds it. Every offset below {@code offset} is handled, dropped, dead-lettered or in
 * the inbox.
 *
 * @param owner unique to one claim; null once it has been released, and before the first claim
 * @param version raised by every claim and every settlement
 * @param nextSeq above the sequence number of every row of this partition
 * @param guard the outage guard's share of state
 * @param crashes how many owners in a row ended without releasing the partition or getting anywhere
 */
public record Position(
        Partition partition,
        @Nullable String owner,
        long version,
        long offset,
        long nextSeq,
        GuardState guard,
        int crashes) {

    /** The row of a partition that nobody has claimed yet. */
    public static Position initial(Partition partition, long offset) {
        return new Position(partition, null, 0, offset, 0, GuardState.INITIAL, 0);
    }

    /** The next version of this row. */
    public Position takenBy(@Nullable String newOwner, long newOffset, int newCrashes) {
        return new Position(partition, newOwner, version + 1, newOffset, nextSeq, guard, newCrashes);
    }

    /** Whether its owner is a lane of {@code instance}, which makes owners of the form {@code instance/claim}. */
    public boolean isOwnedBy(String instance) {
        return owner != null && owner.startsWith(instance + "/");
    }
}
