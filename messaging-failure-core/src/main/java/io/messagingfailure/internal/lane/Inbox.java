package io.messagingfailure.internal.lane;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.RowState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The lane's index of its inbox rows: their order by key. It is exact because only a partition's
 * owner writes them, so the path with no failures asks the database nothing. Rows that failed for good are in it only
 * to hold their key.
 */
final class Inbox {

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

        /** Whether it is in the lane's batch. */
        boolean taken;

        /** Whether that batch has superseded it, so that it will never run and has no say in its key's order. */
        boolean lost;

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

        boolean runsAlone() {
            return attempts.alone() || attempts.strikes() > 0;
        }

        int rows() {
            return 1 + superseded.length;
        }
    }

    private static final int FREE_HOLDS = 100_000;
    private static final long[] NO_SEQS = {};
    private final Map<Long, Entry> lastOfKey = new HashMap<>();
    private final KeyFilter keyFilter = new KeyFilter(lastOfKey.keySet());
    private final Set<Entry> keyless = new HashSet<>();
    private final Map<Partition, Integer> entriesByPartition = new HashMap<>();

    final Heads heads = new Heads();
    final RecentRows recent;

    /** Entries in a row mostly have equal attempts, and then share one object. */
    private Attempts sharedAttempts = Attempts.NONE;

    private int pending;
    private int replays;
    private int holds;

    Inbox(long maxRecentBytes) {
        this.recent = new RecentRows(maxRecentBytes);
    }

    static @Nullable Long key(Partition partition, @Nullable Long keyHash) {
        return keyHash == null
                ? null
                : keyHash + (partition.topic().hashCode() * 1_000_003L + partition.number()) * 0x9e3779b97f4a7c15L;
    }

    /** The rows that count against {@code max-pending}. Holds do only once they would fill the memory. */
    int pending() {
        return pending + Math.max(0, holds - FREE_HOLDS);
    }

    int replays() {
        return replays;
    }

    boolean isEmpty() {
        return entriesByPartition.isEmpty();
    }

    boolean hasRows(Partition partition) {
        return entriesByPartition.containsKey(partition);
    }

    boolean hasHolds() {
        return holds > 0;
    }

    /**
     * The order that a replay keeps when keys are not held. Live messages of its key have gone on without it and must
     * not wait for it now, so replays form a list of their own, unless an earlier live message still waits.
     */
    @Nullable
    Long replayKey(@Nullable Long key, long seq) {
        return key == null || lastUpTo(key, seq - 1) != null ? key : (Long) ~key;
    }

    Entry add(Partition partition, @Nullable Long key, InboxEntry row, List<InboxEntry> superseded, boolean taken) {
        Entry entry = new Entry(partition, row.seq(), key);
        entry.taken = taken;
        if (entry.key != null) {
            link(entry, entry.key);
        } else {
            keyless.add(entry);
        }
        entriesByPartition.merge(partition, 1, Integer::sum);
        fill(entry, row, superseded);
        return entry;
    }

    void update(Entry entry, InboxEntry row, List<InboxEntry> superseded, boolean taken) {
        heads.remove(entry);
        entry.taken = taken;
        count(entry, -1);
        fill(entry, row, superseded);
    }

    private void fill(Entry entry, InboxEntry row, List<InboxEntry> superseded) {
        entry.replay = row.replay();
        entry.holds = row.state() != RowState.WAITING;
        entry.dueAt = row.dueAt();
        if (!row.attempts().equals(sharedAttempts)) {
            sharedAttempts = row.attempts();
        }
        entry.attempts = sharedAttempts;
        entry.bytes = row.size();
        entry.superseded = superseded.isEmpty() || entry.holds ? NO_SEQS : new long[superseded.size()];
        for (int i = 0; i < entry.superseded.length; i++) {
            entry.superseded[i] = superseded.get(i).seq();
            entry.bytes += superseded.get(i).size();
        }
        count(entry, 1);
        heads.offer(entry);
    }

    private void link(Entry entry, Long key) {
        Entry before = lastOfKey.get(key);
        Entry after = null;
        while (before != null && before.seq > entry.seq) {
            after = before;
            before = before.previous;
        }
        entry.previous = before;
        entry.next = after;
        if (before != null) {
            before.next = entry;
        }
        if (after == null) {
            if (lastOfKey.put(key, entry) == null) {
                keyFilter.added(key);
            }
        } else {
            heads.remove(after);
            after.previous = entry;
        }
    }

    void remove(Entry entry) {
        heads.remove(entry);
        count(entry, -1);
        entriesByPartition.computeIfPresent(entry.partition, (partition, count) -> count == 1 ? null : count - 1);
        if (entry.previous != null) {
            entry.previous.next = entry.next;
        }
        if (entry.next != null) {
            entry.next.previous = entry.previous;
            heads.offer(entry.next);
        } else if (entry.key == null) {
            keyless.remove(entry);
        } else if (entry.previous != null) {
            lastOfKey.put(entry.key, entry.previous);
        } else {
            lastOfKey.remove(entry.key);
        }
    }

    void removeIf(Predicate<Entry> condition) {
        List<Entry> matches = new ArrayList<>();
        for (Entry last : lastOfKey.values()) {
            for (Entry entry = last; entry != null; entry = entry.previous) {
                matches.add(entry);
            }
        }
        matches.addAll(keyless);
        matches.stream().filter(condition).forEach(this::remove);
    }

    void forget(Partition partition) {
        if (hasRows(partition)) {
            removeIf(entry -> entry.partition.equals(partition));
        }
    }

    void take(Entry entry) {
        heads.remove(entry);
        entry.taken = true;
    }

    void putBack(Entry entry) {
        entry.taken = false;
        entry.lost = false;
        heads.offer(entry);
    }

    /** Whether the row before the message in its key's order is one that this batch will not settle. */
    boolean blocks(Message message) {
        if (lastOfKey.isEmpty()) {
            return false;
        }
        Entry before = message.entry != null ? message.entry.previous : lastUpTo(message.key(), message.seq - 1);
        while (before != null && before.lost) {
            before = before.previous;
        }
        return before != null && !before.taken;
    }

    /** The stub by which a replay's dead letter holds its key. */
    @Nullable
    Entry holdOf(Message replay) {
        Entry entry = holds == 0 ? null : lastUpTo(replay.key(), replay.seq);
        return entry != null && entry.seq == replay.seq && entry.holds ? entry : null;
    }

    private @Nullable Entry lastUpTo(@Nullable Long key, long seq) {
        Entry entry = key == null || !keyFilter.mayContain(key) ? null : lastOfKey.get(key);
        while (entry != null && entry.seq > seq) {
            entry = entry.previous;
        }
        return entry;
    }

    /** The sequence number of the newest row that waits behind {@code head}, or its own. */
    long newestBehind(Entry head) {
        return head.key == null ? head.seq : requireNonNull(lastOfKey.get(head.key)).seq;
    }

    private void count(Entry entry, int sign) {
        if (entry.holds) {
            holds += sign;
        } else if (entry.replay) {
            replays += sign * entry.rows();
        } else {
            pending += sign * entry.rows();
        }
    }
}
