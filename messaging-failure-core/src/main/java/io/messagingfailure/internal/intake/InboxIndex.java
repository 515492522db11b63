package io.messagingfailure.internal.intake;

import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.failure.FailedRows;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Attempts.Standing;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.RowId;
import io.messagingfailure.internal.port.RowState;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The lane's inbox rows in their order by key, without payloads. It is exact because only a partition's owner writes
 * them, so the path with no failures asks the database nothing. Rows that failed for good are in it only to hold a key.
 */
public final class InboxIndex implements FailedRows {

    /** One row, with the rows that it superseded. The rows of a key form a list in sequence order. */
    static final class Entry {

        final Partition partition;
        final long seq;
        final @Nullable Long key;
        boolean replay;
        boolean holds;
        long dueAt;
        Attempts attempts = Attempts.NONE;
        long bytes;
        long[] superseded = NO_SEQS;

        /** Whether it is in a batch. */
        boolean taken;

        /** When the outage guard last probed with it, or 0. */
        long probedAt;

        @Nullable
        Entry previous;

        @Nullable
        Entry next;

        Entry(Partition partition, long seq, @Nullable Long key) {
            this.partition = partition;
            this.seq = seq;
            this.key = key;
        }

        /** Whether the next row of its key may run in one batch with it. */
        boolean goesWith(Entry other) {
            return !attempts.alone() && !other.attempts.alone() && attempts.strikes() == other.attempts.strikes();
        }
    }

    private static final int FREE_HOLDS = 100_000;
    private static final long[] NO_SEQS = {};

    final RunnableRows runnable = new RunnableRows();

    private final Map<Partition, Map<Long, Entry>> entries = new HashMap<>();
    private final Map<Long, Entry> lastOfKey = new HashMap<>();

    /** Entries in a row mostly have equal attempts, and then share one object. */
    private Attempts sharedAttempts = Attempts.NONE;

    private final Map<Standing, Integer> byStanding = new EnumMap<>(Standing.class);
    private int pending;
    private int replays;
    private int holds;

    /** The rows that count against {@code max-pending}. Holds do only once they would fill the memory. */
    int pending() {
        return pending + Math.max(0, holds - FREE_HOLDS);
    }

    int replays() {
        return replays;
    }

    public boolean hasRows(Partition partition) {
        return !of(partition).isEmpty();
    }

    @Override
    public int count(Standing standing) {
        return pending == 0 ? 0 : byStanding.getOrDefault(standing, 0);
    }

    @Override
    public boolean hasUntriedHead(@Nullable Long key) {
        Entry head = headOf(key);
        return head != null && !head.attempts.failed();
    }

    @Override
    public boolean hasFollower(Message message) {
        Entry entry = of(message.partition).get(message.row.seq());
        return entry != null && entry.next != null;
    }

    /** Whether the entry is still there, and may run as far as key order goes. */
    boolean isHead(Entry entry) {
        return entry.equals(of(entry.partition).get(entry.seq))
                && entry.previous == null
                && !entry.holds
                && !entry.taken;
    }

    /** Whether the entry is still there, and has yet to run or is running. */
    boolean waits(Entry entry) {
        return entry.equals(of(entry.partition).get(entry.seq)) && !entry.holds;
    }

    /** The rows that have failed, and not for good. */
    Stream<Entry> failedRows() {
        return entries.values().stream()
                .flatMap(rows -> rows.values().stream())
                .filter(entry -> entry.attempts.failed() && !entry.holds);
    }

    /** The key's first row, if that may run. */
    @Nullable
    Entry headOf(@Nullable Long key) {
        Entry entry = lastOfKey.get(key);
        while (entry != null && entry.previous != null) {
            entry = entry.previous;
        }
        return entry == null || entry.holds ? null : entry;
    }

    public boolean hasHolds() {
        return holds > 0;
    }

    /** Whether any row may run, now or later, as far as key order goes. */
    public boolean hasHeads() {
        return !runnable.isEmpty();
    }

    /** Whether the message has a row, or a stub that holds its key. */
    public boolean has(Message message) {
        return of(message.partition).containsKey(message.row.seq());
    }

    /**
     * The order that a replay keeps when keys are not held. Live messages of its key have gone on without it and must
     * not wait for it now, so replays form a list of their own, unless an earlier live message still waits.
     */
    public @Nullable Long replayKey(@Nullable Long key, long seq) {
        return key == null || lastBefore(key, seq) != null ? key : (Long) ~key;
    }

    /** Whether there is a row before the message in its key's order, other than those of {@code sameBatch}. */
    boolean hasRowAhead(Message message, Set<RowId> sameBatch) {
        Entry before = lastOfKey.isEmpty() ? null : lastBefore(message.key(), message.row.seq());
        return before != null && !sameBatch.contains(new RowId(before.partition, before.seq));
    }

    /** Adds a row, or replaces what is known of it. */
    public void put(
            Partition partition, @Nullable Long key, InboxEntry row, List<InboxEntry> superseded, boolean taken) {
        Entry entry = of(partition).get(row.seq());
        if (entry == null) {
            entry = link(new Entry(partition, row.seq(), key));
        } else {
            runnable.remove(entry);
            tally(entry, -1);
        }
        sharedAttempts = row.attempts().equals(sharedAttempts) ? sharedAttempts : row.attempts();
        entry.attempts = sharedAttempts;
        entry.taken = taken;
        entry.replay = row.replay();
        entry.holds = row.state() != RowState.WAITING;
        entry.dueAt = row.attempts().standing() == Standing.HELD ? RunnableRows.NEVER : row.dueAt();
        entry.bytes = row.size();
        entry.superseded = superseded.isEmpty() || entry.holds ? NO_SEQS : new long[superseded.size()];
        for (int i = 0; i < entry.superseded.length; i++) {
            entry.superseded[i] = superseded.get(i).seq();
            entry.bytes += superseded.get(i).size();
        }
        tally(entry, 1);
        runnable.offer(entry);
    }

    private Entry link(Entry entry) {
        entries.computeIfAbsent(entry.partition, absent -> new HashMap<>()).put(entry.seq, entry);
        entry.previous = lastOfKey.get(entry.key);
        while (entry.previous != null && entry.previous.seq > entry.seq) {
            entry.next = entry.previous;
            entry.previous = entry.previous.previous;
        }
        if (entry.previous != null) {
            entry.previous.next = entry;
        }
        if (entry.next != null) {
            runnable.remove(entry.next);
            entry.next.previous = entry;
        } else if (entry.key != null) {
            lastOfKey.put(entry.key, entry);
        }
        return entry;
    }

    /** Removes the row, if it is there. */
    public void remove(Partition partition, long seq) {
        Entry entry = hasRows(partition) ? of(partition).remove(seq) : null;
        if (entry == null) {
            return;
        }
        runnable.remove(entry);
        tally(entry, -1);
        if (entry.previous != null) {
            entry.previous.next = entry.next;
        }
        if (entry.next != null) {
            entry.next.previous = entry.previous;
            runnable.offer(entry.next);
        } else if (entry.key != null) {
            lastOfKey.compute(entry.key, (key, last) -> entry.previous);
        }
    }

    /** Removes the partition's holds, except for those with these sequence numbers. */
    public void retainHolds(Partition partition, Set<Long> seqs) {
        List<Entry> gone = of(partition).values().stream()
                .filter(entry -> entry.holds && !seqs.contains(entry.seq))
                .toList();
        gone.forEach(entry -> remove(partition, entry.seq));
    }

    public void forget(Partition partition) {
        List.copyOf(of(partition).keySet()).forEach(seq -> remove(partition, seq));
        entries.remove(partition);
    }

    /** Notes that the message's row or stub, if it has one, has joined the lane's batch or left it. */
    public void setTaken(Message message, boolean taken) {
        Entry entry = of(message.partition).get(message.row.seq());
        if (entry != null) {
            runnable.remove(entry);
            entry.taken = taken;
            runnable.offer(entry);
        }
    }

    Map<Long, Entry> of(Partition partition) {
        return entries.getOrDefault(partition, Map.of());
    }

    private @Nullable Entry lastBefore(@Nullable Long key, long seq) {
        Entry entry = lastOfKey.get(key);
        while (entry != null && entry.seq >= seq) {
            entry = entry.previous;
        }
        return entry;
    }

    private void tally(Entry entry, int sign) {
        byStanding.merge(entry.attempts.standing(), sign, Integer::sum);
        if (entry.holds) {
            holds += sign;
        } else if (entry.replay) {
            replays += sign * (1 + entry.superseded.length);
        } else {
            pending += sign * (1 + entry.superseded.length);
        }
    }
}
