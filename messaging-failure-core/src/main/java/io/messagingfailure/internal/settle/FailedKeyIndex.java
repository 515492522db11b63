package io.messagingfailure.internal.settle;

import io.messagingfailure.internal.port.FailedKey;
import io.messagingfailure.internal.port.Partition;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Which keys of a lane's partitions may be a {@link FailedKey}, so that a message of any other key costs no statement.
 * It never misses one, because only a partition's owner inserts them.
 */
final class FailedKeyIndex {

    /** This many take at most 26 MB. */
    static final int MAX_KEYS = 1_200_000;

    private final Map<Partition, LongSet> keys = new HashMap<>();

    /** The partitions whose keys did not fit. Any key of theirs may have failed. */
    private final Set<Partition> overflowed = new HashSet<>();

    private int size;

    boolean isEmpty() {
        return size == 0 && overflowed.isEmpty();
    }

    boolean mayContain(Partition partition, long keyHash) {
        LongSet set = keys.get(partition);
        return set == null ? overflowed.contains(partition) : set.contains(keyHash);
    }

    void add(Partition partition, long keyHash) {
        if (mayContain(partition, keyHash)) {
            return;
        }
        if (size == MAX_KEYS) {
            forget(partition);
            overflowed.add(partition);
        } else {
            keys.computeIfAbsent(partition, absent -> new LongSet()).add(keyHash);
            size++;
        }
    }

    void remove(Partition partition, long keyHash) {
        LongSet set = keys.get(partition);
        if (set != null && set.contains(keyHash)) {
            set.remove(keyHash);
            size--;
            if (set.size() == 0) {
                keys.remove(partition);
            }
        }
    }

    void forget(Partition partition) {
        LongSet set = keys.remove(partition);
        size -= set == null ? 0 : set.size();
        overflowed.remove(partition);
    }
}
