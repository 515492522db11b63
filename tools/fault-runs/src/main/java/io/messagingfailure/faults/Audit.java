package io.messagingfailure.faults;

import io.messagingfailure.faults.app.EffectLog;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Checks the fate of every record of a workload. */
final class Audit implements EffectLog.Reader {

    /** A way in which a run can go wrong. */
    enum Violation {
        MISSING,
        APPLIED_TWICE,
        OUT_OF_KEY_ORDER,
        POISON_APPLIED,
        HEALTHY_DEAD_LETTER,
        DEAD_LETTERED_TWICE,
        ALTERED_DEAD_LETTER,
        NEVER_SENT,
        LEFT_IN_INBOX,
        STALL,
        OFFSET_NOT_AT_END,
        OFFSET_AHEAD,
        OFFSET_MOVED_BACK,
        KEY_IN_TWO_CALLS,
        EFFECT_MISSING,
        EFFECT_OVERTAKEN,
        EFFECT_TOO_LATE,
        EVENT_MISSING,
        EVENT_OF_ROLLED_BACK_WORK,
        EVENT_OUT_OF_KEY_ORDER,
        EVENT_ID_CHANGED
    }

    /**
     * What a run that passed has done.
     *
     * @param repeated the records that had their outside effect more than once
     * @param late those whose last effect came from an evicted instance, after that of a later record of their key
     * @param mostAtOnce the most calls that one instance ran at once
     */
    record Totals(int records, int applied, int deadLetters, int repeated, int late, int mostAtOnce) {

        @Override
        public String toString() {
            return "%,d records: %,d applied once and in key order, %,d dead letters"
                            .formatted(records, applied, deadLetters)
                    + "; %,d had their outside effect again, %,d of them late".formatted(repeated, late)
                    + "; calls at once: up to " + mostAtOnce;
        }
    }

    private static final int EXAMPLES = 10;

    private final Workload workload;
    private final EffectOrder effects;
    private final KeyOverlap overlap = new KeyOverlap();
    private final BitSet applied = new BitSet();
    private final BitSet deadLettered = new BitSet();
    private final Map<Integer, Integer> newestOfKey = new HashMap<>();
    private final Map<Violation, List<String>> found = new EnumMap<>(Violation.class);

    Audit(Workload workload) {
        this.workload = workload;
        this.effects = new EffectOrder(workload);
    }

    /** Takes the handler's rows, which must come in the order in which they were written. */
    void applied(int id) {
        if (!wasSent(id)) {
            return;
        }
        check(!workload.kinds()[id].isPoison(), Violation.POISON_APPLIED, id);
        check(!applied.get(id), Violation.APPLIED_TWICE, id);
        int newest = newestOfKey.merge(workload.keys()[id], id, Math::max);
        check(applied.get(id) || newest == id, Violation.OUT_OF_KEY_ORDER, id);
        applied.set(id);
    }

    void deadLetter(byte[] key, byte[] value) {
        int id = Workload.idOf(value);
        if (!wasSent(id)) {
            return;
        }
        check(workload.kinds()[id].isPoison(), Violation.HEALTHY_DEAD_LETTER, id);
        check(!deadLettered.get(id), Violation.DEAD_LETTERED_TWICE, id);
        check(
                Arrays.equals(key, workload.key(id)) && Arrays.equals(value, workload.value(id)),
                Violation.ALTERED_DEAD_LETTER,
                id);
        deadLettered.set(id);
    }

    /** Takes the outside effects, which must come in the order in which they happened. */
    @Override
    public void effect(String instance, boolean evicted, int id) {
        if (wasSent(id)) {
            check(!effects.comesFirstAfterALaterOne(id), Violation.EFFECT_OVERTAKEN, id);
            effects.add(instance, evicted, id);
        }
    }

    @Override
    public void called(String instance, boolean evicted, long call, int id) {
        if (wasSent(id)) {
            check(!overlap.collides(instance, evicted, call, workload.keys()[id]), Violation.KEY_IN_TWO_CALLS, id);
        }
    }

    @Override
    public void ended(String instance, long call) {
        overlap.ended(instance, call);
    }

    @Override
    public void evicted(String instance) {
        overlap.evicted(instance);
    }

    @Override
    public void died(String instance) {
        overlap.died(instance);
    }

    void inbox(long rows) {
        if (rows > 0) {
            add(Violation.LEFT_IN_INBOX, rows + " rows");
        }
    }

    void offset(int partition, long committed, long end) {
        if (committed != end) {
            add(Violation.OFFSET_NOT_AT_END, "partition " + partition + " at " + committed + " of " + end);
        }
    }

    /** Ends the audit, and returns the cases of each violation that has any. */
    Map<Violation, List<String>> finish() {
        for (int id = 0; id < workload.size(); id++) {
            check(applied.get(id) || deadLettered.get(id), Violation.MISSING, id);
            check(!applied.get(id) || effects.has(id), Violation.EFFECT_MISSING, id);
        }
        effects.lateWithNoExcuse().stream().forEach(id -> add(Violation.EFFECT_TOO_LATE, "record " + id));
        return found;
    }

    /**
     * Ends the audit, and returns its totals.
     *
     * @throws RunFailedException if there is a violation
     */
    Totals pass() {
        if (!finish().isEmpty()) {
            throw new RunFailedException(found.entrySet().stream()
                    .map(cases -> "%s: %,d, such as %s"
                            .formatted(
                                    cases.getKey(),
                                    cases.getValue().size(),
                                    cases.getValue().stream().limit(EXAMPLES).toList()))
                    .collect(Collectors.joining("\n  ", "The audit found violations.\n  ", "")));
        }
        return new Totals(
                workload.size(),
                applied.cardinality(),
                deadLettered.cardinality(),
                effects.repeated(),
                effects.late().cardinality(),
                overlap.mostAtOnce());
    }

    private boolean wasSent(int id) {
        boolean sent = id >= 0 && id < workload.size();
        check(sent, Violation.NEVER_SENT, id);
        return sent;
    }

    private void check(boolean holds, Violation otherwise, int id) {
        if (!holds) {
            add(otherwise, "record " + id);
        }
    }

    void add(Violation violation, String subject) {
        found.computeIfAbsent(violation, first -> new ArrayList<>()).add(subject);
    }
}
