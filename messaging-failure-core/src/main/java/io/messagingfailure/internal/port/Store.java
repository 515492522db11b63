package io.messagingfailure.internal.port;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.DeadLetterInterceptor;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * The inbox, the positions and the way into the dead letters, for one handler in its consumer group. Each lane has its own.
 * Only a partition's owner writes its inbox rows, except that discarding a dead letter deletes the stub that holds its
 * key. Every method may throw {@link StoreException}.
 */
public interface Store {

    /** Begins the transaction of a handler call. */
    Transaction begin();

    /** Applies a settlement in a transaction of its own. The result is never {@link Commit.Refused}. */
    Commit settle(Settlement settlement);

    /** Whether a fresh probe reaches the database, even if that is read-only or the pool is busy. It does not throw. */
    boolean isReachable();

    /** Passes every inbox row of the partition to {@code sink}, in sequence order, without holding them all. */
    void scan(Partition partition, Consumer<InboxEntry> sink);

    /** Reads those of the inbox rows that exist, in any order. */
    List<InboxRow> load(Collection<RowId> rows);

    /**
     * Reads rows that have {@link RowState#FAILED}: the winners above {@code afterSeq} in sequence order, up to either
     * limit but at least one, each with all the rows that it superseded.
     */
    List<InboxRow> failed(Partition partition, long afterSeq, int maxRows, long maxBytes);

    /**
     * Reads dead letters that are queued for replay, in the same manner as {@link #failed}, and changes nothing. Each
     * comes as a waiting row that is due, with no attempts.
     */
    List<InboxRow> queuedReplays(Partition partition, int maxRows, long maxBytes);

    /** The steering of replays. */
    Replays replays();

    /**
     * Moves rows that have {@link RowState#FAILED} to the dead letters, all in one transaction, in which it also runs
     * {@code interceptor}. A row that is no longer there as failed is passed over, and no interceptor sees it. A replay
     * returns to its dead letter, which keeps its id and adds its earlier failure to its history.
     *
     * @param holdKeys whether a winner that has a key leaves a {@link RowState#HELD} stub
     * @return the dead letters that this call committed, with their ids
     * @throws StoreException also for whatever the interceptor throws
     */
    List<DeadLetter> moveToDeadLetters(List<InboxRow> rows, DeadLetterInterceptor interceptor, boolean holdKeys);

    /** Breaks the connection of the move that is running, if there is one. Another thread calls it; it never throws. */
    default void abortMove() {}

    /** Deletes the partition's {@link RowState#HELD} stubs, for a handler that no longer holds keys. */
    void releaseHolds(Partition partition);

    /** Returns those of the message ids that an earlier settlement of this group remembered. */
    Set<MessageId> seen(Collection<MessageId> messageIds);

    /** Passes the hash of each {@link FailedKey} of the partition to {@code sink}, without holding them all. */
    void scanFailedKeys(Partition partition, LongConsumer sink);

    /** Reads those of the partition's failed keys that exist, in any order. */
    List<FailedKey> failedKeys(Partition partition, Collection<Long> keyHashes);

    /** Returns those of the dead letters whose replay was asked for even if they are overtaken. */
    Set<Long> includingOvertaken(Collection<Long> deadLetterIds);
}
