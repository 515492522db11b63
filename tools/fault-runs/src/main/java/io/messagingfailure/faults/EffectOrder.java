package io.messagingfailure.faults;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/**
 * The order of the outside effects within each key. Effects repeat, so 1 2 1 2 is in order. Both 2 1 2 and 1 2 1 are
 * not: a key's first effects must be in the order sent, and so must its last.
 */
final class EffectOrder {

    private final Workload workload;
    private final Map<Integer, Integer> newestOfKey = new HashMap<>();
    private final Map<String, BitSet> byInstance = new HashMap<>();
    private final BitSet repeated = new BitSet();

    /** Effects are numbered from 1. These hold the last of each record, and the last from an instance in the group. */
    private final int[] last;

    private final int[] lastByMember;
    private int count;

    EffectOrder(Workload workload) {
        this.workload = workload;
        this.last = new int[workload.size()];
        this.lastByMember = new int[workload.size()];
    }

    void add(String instance, boolean evicted, int id) {
        repeated.set(id, has(id));
        last[id] = ++count;
        if (!evicted) {
            lastByMember[id] = count;
        }
        newestOfKey.merge(workload.keys()[id], id, Math::max);
        byInstance.computeIfAbsent(instance, first -> new BitSet()).set(id);
    }

    boolean has(int id) {
        return last[id] > 0;
    }

    /** Whether the record has had no effect yet, though a later one of its key has. */
    boolean comesFirstAfterALaterOne(int id) {
        return !has(id) && newestOfKey.getOrDefault(workload.keys()[id], id) > id;
    }

    int repeated() {
        return repeated.cardinality();
    }

    /** The records that had an effect after the last effect of a later record of their key. */
    BitSet late() {
        return late(id -> last[id]);
    }

    /** The one excuse is that the effect came from an evicted instance, and another instance took the record over. */
    BitSet lateWithNoExcuse() {
        return late(id -> changedHands(id) ? lastByMember[id] : last[id]);
    }

    private BitSet late(IntUnaryOperator effectOf) {
        BitSet late = new BitSet();
        Map<Integer, Integer> earliestOfLaterRecords = new HashMap<>();
        for (int id = workload.size() - 1; id >= 0; id--) {
            if (has(id)) {
                int key = workload.keys()[id];
                late.set(id, effectOf.applyAsInt(id) > earliestOfLaterRecords.getOrDefault(key, count));
                earliestOfLaterRecords.merge(key, last[id], Math::min);
            }
        }
        return late;
    }

    private boolean changedHands(int id) {
        return byInstance.values().stream().filter(records -> records.get(id)).count() > 1;
    }
}
