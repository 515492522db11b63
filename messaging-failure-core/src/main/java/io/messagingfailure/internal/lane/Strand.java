package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.KeyOrder;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.Partition;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A part of a batch whose calls follow one another, beside those of other strands. */
final class Strand {

    private record Origin(Partition partition, long offset) {}

    private record Coalesced(Partition partition, @Nullable String group, Object value) {}

    final Batch batch;
    final Partition partition;

    /** Whether the outage guard has chosen it, or has let it pass while the lane is suspended. */
    final boolean isProbe;

    /** Whether one of its messages was in flight at a crash. */
    final boolean isStruck;

    /** What no two calls at once may share: keys, ids for deduplication, and values to coalesce by. */
    final Set<Object> locks = new HashSet<>();

    final long weight;

    /** How many of its locks an earlier strand has. */
    int blockers;

    /** Whether another call may have handled one of its ids since they were looked up. */
    boolean idsAreStale;

    boolean isInCall;

    /** Whether its call must not enter the handler, if it has not yet. The call's thread reads it. */
    volatile boolean isCalledOff;

    /** Whether its partition has left the lane during its call. */
    boolean isLost;

    Strand(Batch batch, boolean isProbe) {
        this.batch = batch;
        this.partition = batch.open().get(0).partition;
        this.isProbe = isProbe;
        boolean struck = false;
        long sum = 0;
        for (Message winner : batch.open()) {
            struck |= winner.row.attempts().strikes() > 0;
            sum += winner.weight();
            winner.members().forEach(this::addLocks);
        }
        this.isStruck = struck;
        this.weight = sum;
    }

    /** A replay keeps an order of its own, but this is the same for it as for the live messages of its key. */
    static @Nullable Long keyLock(Message message) {
        return message.row.envelope().key() == null ? null : KeyOrder.key(message.partition, message.keyHash());
    }

    private void addLocks(Message message) {
        Long key = keyLock(message);
        Decoded.Item item = message.item();
        // A message can come again while a call from an earlier claim still has it.
        locks.add(
                key != null ? key : new Origin(partition, message.row.envelope().offset()));
        if (item != null && item.messageId() != null) {
            locks.add(item.messageId());
        }
        if (item != null && item.coalesceKey() != null) {
            locks.add(new Coalesced(partition, item.group(), item.coalesceKey()));
        }
    }
}
