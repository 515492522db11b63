package io.messagingfailure.internal.kafka.claim;

import io.messagingfailure.internal.port.LogId;
import io.messagingfailure.internal.port.Partition;
import org.jspecify.annotations.Nullable;

/**
 * One unbroken time for which the group has given a partition to a consumer. {@link Buffer} guards its state. One that
 * no buffer knows stands for a partition that is only asked about.
 */
public final class Assignment {

    enum State {
        UNCLAIMED,
        CLAIMED,
        /** Claimed, but the log is no longer the one that the position refers to. */
        STALE
    }

    private final Partition partition;

    volatile boolean ended;
    State state = State.UNCLAIMED;

    @Nullable
    Stamp stamp;

    /** As of the last claim. */
    volatile @Nullable LogId log;

    /** The offset that the log went back to under the consumer, if it did so since the last claim. */
    volatile long wentBackTo = Long.MAX_VALUE;

    /** The offset after the last record delivered. */
    long delivered;

    /** Where the consumer reads on. Between {@link #delivered} and here the log has nothing for the lane. */
    long reached;

    /** The leader epoch of the last offset that was read, if it is known. */
    @Nullable
    Integer epoch;

    long settled;
    long mirrored;

    Assignment(Partition partition) {
        this.partition = partition;
    }

    public Partition partition() {
        return partition;
    }

    public boolean hasEnded() {
        return ended;
    }

    boolean wasClaimedOnAnotherLogThan(LogId other) {
        LogId claimedOn = log;
        return claimedOn != null && claimedOn.differsFrom(other);
    }

    @Override
    public String toString() {
        return partition.toString();
    }
}
