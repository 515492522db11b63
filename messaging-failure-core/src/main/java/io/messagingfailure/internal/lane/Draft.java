package io.messagingfailure.internal.lane;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.FateListener;
import io.messagingfailure.internal.port.GuardState;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.MessageId;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.RowId;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.port.Settlement;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A settlement in the making. Nothing in the lane changes until it has committed and {@link #apply} is called. */
final class Draft {

    /** What the rows of a message become; they are none if nothing of it remains. */
    private record Change(Message message, List<InboxRow> rows, boolean staysOpen) {}

    private final List<RowId> deleted = new ArrayList<>();
    private final List<InboxRow> inserted = new ArrayList<>();
    private final List<InboxRow> updated = new ArrayList<>();
    private final List<Long> replaysTaken = new ArrayList<>();
    private final List<Settlement.ReplayDone> replaysDone = new ArrayList<>();
    private final List<Settlement.ReplayDone> replaysSkipped = new ArrayList<>();
    private final List<Change> changes = new ArrayList<>();

    /** The partitions whose rows change, each with its newest offset that leaves Kafka's care, or -1. */
    private final Map<Partition, long[]> touched = new HashMap<>();

    final Set<MessageId> messageIds = new LinkedHashSet<>();
    final Map<LaneListener.Count, int[]> counts = new EnumMap<>(LaneListener.Count.class);
    final GuardState guard;
    final Overtaking.Update failedKeys;

    /** How many of the batch's open messages, from its start, have been looked at. */
    int extent;

    /** The count of each message, if a {@link FateListener} wants it. */
    @Nullable
    Map<Message, LaneListener.Count> fates;

    int liveHandled;
    int liveFailed;
    List<Position> positions = List.of();

    Draft(GuardState guard, Overtaking.Update failedKeys) {
        this.guard = guard;
        this.failedKeys = failedKeys;
    }

    void count(LaneListener.Count count, Message message) {
        counts.computeIfAbsent(count, c -> new int[1])[0] += 1 + message.superseded.size();
        if (fates != null) {
            fates.put(message, count);
        }
    }

    /** Nothing of the message remains. */
    void remove(Message message) {
        for (int i = 0; i < message.superseded.size(); i++) {
            removeRow(message.superseded.get(i), replaysDone);
        }
        removeRow(message, replaysDone);
        if (!message.isFresh() || !message.superseded.isEmpty()) {
            changes.add(new Change(message, List.of(), false));
        }
    }

    /** The replay ends and its dead letter stays. If it holds its key, it goes on doing so. */
    void skip(Message replay, boolean holdKey) {
        replay.members().forEach(member -> removeRow(member, replaysSkipped));
        List<InboxRow> stubs = List.of();
        if (holdKey && replay.entry != null) {
            List<InboxRow> rows = rows(replay, RowState.HELD, replay.dueAt, replay.attempts, null);
            stubs = List.of(rows.get(rows.size() - 1).stub());
        }
        inserted.addAll(stubs);
        changes.add(new Change(replay, stubs, false));
    }

    private void removeRow(Message member, List<Settlement.ReplayDone> endedReplays) {
        touch(member);
        if (member.stored || member.entry != null) {
            deleted.add(member.id());
        }
        if (member.isReplay()) {
            endedReplays.add(new Settlement.ReplayDone(member.deadLetterId, member.stored));
        }
    }

    /** The message leaves the batch, and waits in the inbox as it is. */
    void leaveWaiting(Message message) {
        if (message.stored && !message.regrouped) {
            changes.add(new Change(
                    message, rows(message, RowState.WAITING, message.dueAt, message.attempts, message.failure), false));
        } else {
            write(message, RowState.WAITING, message.dueAt, message.attempts, message.failure);
        }
    }

    /** The message is stored as it is, and stays in the batch. */
    void keep(Message message) {
        write(new Change(
                message, rows(message, RowState.WAITING, message.dueAt, message.attempts, message.failure), true));
    }

    /** The message leaves the batch, and its rows become this. */
    void write(Message message, RowState state, long dueAt, Attempts attempts, @Nullable Failure failure) {
        write(new Change(message, rows(message, state, dueAt, attempts, failure), false));
    }

    private void write(Change change) {
        List<Message> members = change.message().members();
        for (int i = 0; i < members.size(); i++) {
            Message member = members.get(i);
            touch(member);
            (member.stored ? updated : inserted).add(change.rows().get(i));
            if (!member.stored && member.entry != null) {
                deleted.add(member.id());
            }
            if (!member.stored && member.isReplay()) {
                replaysTaken.add(member.deadLetterId);
            }
        }
        changes.add(change);
    }

    private static List<InboxRow> rows(
            Message winner, RowState state, long dueAt, Attempts attempts, @Nullable Failure failure) {
        List<InboxRow> rows = new ArrayList<>(1 + winner.superseded.size());
        for (Message member : winner.members()) {
            rows.add(new InboxRow(
                    member.envelope,
                    member.seq,
                    winner.seq,
                    state,
                    member.receivedAt,
                    dueAt,
                    attempts,
                    failure,
                    member.deadLetterId));
        }
        return rows;
    }

    /** Has the partition's position written, and so fenced. */
    long[] touch(Partition partition) {
        return touched.computeIfAbsent(partition, p -> new long[] {-1});
    }

    private void touch(Message member) {
        long[] newest = touch(member.partition);
        if (member.isFresh()) {
            newest[0] = Math.max(newest[0], member.envelope.offset());
        }
    }

    boolean touches(Partition partition) {
        return touched.containsKey(partition);
    }

    /** The partition's position after this, given the one before. */
    long offset(Position before) {
        long newest = newest(before.partition());
        return newest < 0 ? before.offset() : newest + 1;
    }

    /** Whether the position would move past a record of the message that only Kafka holds. */
    boolean skips(Message message) {
        long newest = newest(message.partition);
        if (message.isFresh() && message.envelope.offset() < newest) {
            return true;
        }
        return !message.superseded.isEmpty() && message.superseded.stream().anyMatch(this::skips);
    }

    private long newest(Partition partition) {
        long[] newest = touched.get(partition);
        return newest == null ? -1 : newest[0];
    }

    Settlement settlement() {
        return new Settlement(
                deleted,
                inserted,
                updated,
                replaysTaken,
                replaysDone,
                replaysSkipped,
                failedKeys.changes(),
                List.copyOf(messageIds),
                positions);
    }

    /** Makes the index agree with what has committed, and hands the rows that failed for good to {@code writer}. */
    void apply(Inbox inbox, DeadLetterWriter writer, boolean holdKey) {
        failedKeys.committed();
        for (Change change : changes) {
            Message winner = change.message();
            winner.regrouped = false;
            for (Message loser : winner.superseded) {
                unindex(inbox, loser);
                loser.stored = true;
            }
            List<InboxRow> rows = change.rows();
            boolean failed = !rows.isEmpty() && rows.get(0).state() == RowState.FAILED;
            if (failed) {
                writer.add(rows);
            }
            if (rows.isEmpty() || (failed && (!holdKey || winner.key() == null))) {
                unindex(inbox, winner);
            } else {
                index(inbox, change);
            }
        }
    }

    private static void index(Inbox inbox, Change change) {
        Message winner = change.message();
        List<InboxRow> rows = change.rows();
        InboxEntry own = rows.get(rows.size() - 1).entry();
        List<InboxEntry> superseded = rows.size() == 1
                ? List.of()
                : rows.subList(0, rows.size() - 1).stream().map(InboxRow::entry).toList();
        winner.stored = true;
        if (winner.entry == null) {
            winner.entry = inbox.add(winner.partition, winner.key(), own, superseded, change.staysOpen());
        } else {
            inbox.update(winner.entry, own, superseded, change.staysOpen());
        }
        inbox.recent.written(winner.entry, rows);
    }

    private static void unindex(Inbox inbox, Message message) {
        if (message.entry != null) {
            inbox.remove(message.entry);
            message.entry = null;
        }
    }
}
