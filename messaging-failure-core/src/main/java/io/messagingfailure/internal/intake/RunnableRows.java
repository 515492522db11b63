package io.messagingfailure.internal.intake;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.intake.InboxIndex.Entry;
import io.messagingfailure.internal.port.LaneSettings;
import io.messagingfailure.internal.port.Partition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The first row of each key, if it is neither taken nor a hold: what may run as far as key order goes, by due time. */
final class RunnableRows {

    /** The due time of a row that the outage guard holds. */
    static final long NEVER = Long.MAX_VALUE;

    private static final Partition FIRST = new Partition("", 0);
    static final Comparator<Entry> BY_SEQ =
            Comparator.<Entry>comparingLong(entry -> entry.seq).thenComparing(entry -> entry.partition);

    /** A row that failed transiently, and then the newest, is likelier to have met an outage than to be poison. */
    static final Comparator<Entry> LIKELIEST_VICTIM = Comparator.<Entry, Boolean>comparing(
                    entry -> entry.attempts.standing().isDoubted())
            .thenComparing(BY_SEQ.reversed());

    static final Comparator<Entry> LEAST_RECENTLY_TRIED = Comparator.<Entry>comparingInt(
                    entry -> entry.attempts.strikes())
            .thenComparingLong(entry -> entry.probedAt)
            .thenComparing(entry -> entry.attempts.failed())
            .thenComparing(BY_SEQ);

    private final NavigableSet<Entry> due = new TreeSet<>(BY_SEQ);
    private final NavigableSet<Entry> later =
            new TreeSet<>(Comparator.<Entry>comparingLong(entry -> entry.dueAt).thenComparing(BY_SEQ));

    private long now;

    /** Adds the entry if it is such a row. */
    void offer(Entry entry) {
        if (entry.previous == null && !entry.taken && !entry.holds) {
            // A row that has never failed is due, even if the clock of the lane that stored it was ahead.
            (entry.dueAt <= now || (!entry.attempts.failed() && !entry.replay) ? due : later).add(entry);
        }
    }

    void remove(Entry entry) {
        if (entry.previous == null && !entry.taken && !due.remove(entry)) {
            later.remove(entry);
        }
    }

    void advanceTo(long time) {
        now = time;
        while (!later.isEmpty() && later.first().dueAt <= now) {
            due.add(requireNonNull(later.pollFirst()));
        }
    }

    long nextDueAt() {
        return later.isEmpty() ? Long.MAX_VALUE : later.first().dueAt;
    }

    void makeDue(Entry entry, long time) {
        remove(entry);
        entry.dueAt = time;
        offer(entry);
    }

    Optional<Entry> newestUntried() {
        return due.descendingSet().stream()
                .filter(entry -> !entry.attempts.failed() && entry.probedAt == 0)
                .findFirst();
    }

    boolean isEmpty() {
        return due.isEmpty() && later.isEmpty();
    }

    /** The rows after {@code seq} that the outage guard holds, the oldest first. */
    Stream<Entry> heldAfter(long seq) {
        Entry first = new Entry(FIRST, seq + 1, null);
        first.dueAt = NEVER;
        return later.tailSet(first).stream();
    }

    /** Due or not. */
    Stream<Entry> all() {
        return Stream.concat(due.stream(), later.stream());
    }

    /**
     * Chooses due rows in sequence order: first rows of keys on one side of {@code mark}, and what follows them.
     */
    List<Entry> chooseDue(long mark, boolean newer, LaneSettings limits) {
        if (due.isEmpty()) {
            return List.of();
        }
        Entry bound = new Entry(FIRST, mark + 1, null);
        Iterator<Entry> heads = (newer ? due.tailSet(bound) : due.headSet(bound)).iterator();
        Queue<Entry> candidates = new PriorityQueue<>(BY_SEQ);
        if (heads.hasNext()) {
            candidates.add(heads.next());
        }
        List<Entry> chosen = new ArrayList<>();
        Map<Long, Long> weightOfKey = new HashMap<>();
        long bytes = 0;
        for (Entry entry = candidates.poll();
                entry != null && chosen.size() < limits.batchSize();
                entry = candidates.poll()) {
            bytes += entry.bytes;
            if (bytes > limits.batchBytes() && !chosen.isEmpty()) {
                break;
            }
            chosen.add(entry);
            if (entry.previous == null && heads.hasNext()) {
                candidates.add(heads.next());
            }
            Entry next = entry.next;
            if (next != null
                    && !next.holds
                    && !next.taken
                    && next.dueAt <= now
                    && entry.goesWith(next)
                    && weightOfKey.merge(entry.key, LaneSettings.weight(next.bytes), Long::sum)
                                    + LaneSettings.weight(entry.bytes)
                            <= limits.keyBytes()) {
                candidates.add(next);
            }
        }
        return chosen;
    }
}
