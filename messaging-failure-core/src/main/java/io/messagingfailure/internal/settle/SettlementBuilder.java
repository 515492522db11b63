package io.messagingfailure.internal.settle;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.intake.InboxIndex;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Fence;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.MessageId;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.RowId;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.port.Settlement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out what verdicts do to the tables. It changes nothing else. */
public final class SettlementBuilder {

    /**
     * What the rows of a message become, with its own last; none if nothing of it remains.
     *
     * @param staysOpen whether it stays in its batch
     */
    public record Change(Message message, List<InboxRow> rows, boolean staysOpen) {}

    private final InboxIndex inbox;
    private final boolean holdKey;
    private final long now;
    private final List<RowId> deleted = new ArrayList<>();
    private final List<InboxRow> inserted = new ArrayList<>();
    private final List<InboxRow> updated = new ArrayList<>();
    private final List<Long> replaysTaken = new ArrayList<>();
    private final List<Settlement.ReplayDone> replaysDone = new ArrayList<>();
    private final List<Settlement.ReplayDone> replaysSkipped = new ArrayList<>();

    /** The partitions whose rows change, each with its next offset if records leave Kafka's care, or 0. */
    private final Map<Partition, long[]> touched = new HashMap<>();

    final List<Change> changes = new ArrayList<>();
    final Overtaking.Update failedKeys;

    SettlementBuilder(LaneContext context, InboxIndex inbox, Overtaking.Update failedKeys) {
        this.inbox = inbox;
        this.holdKey = context.settings().holdKey();
        this.now = context.now();
        this.failedKeys = failedKeys;
    }

    /** The message leaves its batch. Messages of one key must come in their order. */
    void add(Message message, Verdict verdict) {
        InboxRow row = message.row;
        if (verdict instanceof Verdict.Done) {
            remove(message, replaysDone, List.of());
            failedKeys.finished(message, Verdict.HANDLED.equals(verdict));
        } else if (verdict instanceof Verdict.Untried) {
            // The replay ends and its dead letter stays. If that holds its key, it goes on doing so.
            boolean holds = holdKey && row.envelope().key() != null && inbox.has(message);
            remove(message, replaysSkipped, holds ? List.of(row.stub()) : List.of());
        } else if (verdict instanceof Verdict.Condemned condemned) {
            write(change(message, RowState.FAILED, now, condemned.attempts(), condemned.failure(), false));
            failedKeys.failed(message);
        } else if (verdict instanceof Verdict.Retry retry) {
            write(change(message, RowState.WAITING, retry.dueAt(), retry.attempts(), retry.failure(), false));
        } else if (verdict instanceof Verdict.Excused excused) {
            write(change(message, RowState.WAITING, excused.dueAt(), excused.attempts(), excused.failure(), false));
        } else if (message.isStored() && !message.isRegrouped()) {
            changes.add(change(message, RowState.WAITING, row.dueAt(), row.attempts(), row.failure(), false));
        } else {
            write(change(message, RowState.WAITING, row.dueAt(), row.attempts(), row.failure(), false));
        }
    }

    /** The message is stored with these attempts, and stays in its batch. */
    void keep(Message message, Attempts attempts) {
        write(change(message, RowState.WAITING, message.row.dueAt(), attempts, message.row.failure(), true));
    }

    private void remove(Message message, List<Settlement.ReplayDone> endedReplays, List<InboxRow> stubs) {
        if (message.isFresh() && !message.isRegrouped()) {
            // The usual case: it never had a row, and stands for no other message.
            touch(message);
            return;
        }
        for (Message member : message.members()) {
            touch(member);
            if (member.isStored() || (member.isReplay() && inbox.has(member))) {
                deleted.add(member.row.id());
            }
            if (member.isReplay()) {
                endedReplays.add(new Settlement.ReplayDone(member.row.deadLetterId(), member.isStored()));
            }
        }
        inserted.addAll(stubs);
        changes.add(new Change(message, stubs, false));
    }

    private void write(Change change) {
        List<Message> members = change.message().members();
        for (int i = 0; i < members.size(); i++) {
            Message member = members.get(i);
            touch(member);
            (member.isStored() ? updated : inserted).add(change.rows().get(i));
            if (!member.isStored() && member.isReplay()) {
                replaysTaken.add(member.row.deadLetterId());
                deleted.addAll(inbox.has(member) ? List.of(member.row.id()) : List.of());
            }
        }
        changes.add(change);
    }

    private static Change change(
            Message winner,
            RowState state,
            long dueAt,
            Attempts attempts,
            @Nullable Failure failure,
            boolean staysOpen) {
        List<InboxRow> rows = new ArrayList<>(1);
        for (Message member : winner.members()) {
            rows.add(member.row.with(winner.row.seq(), state, dueAt, attempts, failure));
        }
        return new Change(winner, rows, staysOpen);
    }

    private void touch(Message member) {
        long[] next = touched.computeIfAbsent(member.partition, absent -> new long[1]);
        if (member.isFresh()) {
            next[0] = Math.max(next[0], member.row.envelope().offset() + 1);
        }
    }

    boolean touches(Partition partition) {
        return touched.containsKey(partition);
    }

    /** The offset after the partition's newest record that leaves Kafka's care, or 0 if none does. */
    long nextOffset(Partition partition) {
        long[] next = touched.get(partition);
        return next == null ? 0 : next[0];
    }

    /** Whether the position would move past a record of the message that only Kafka holds. */
    boolean skips(Message message) {
        for (Message member : message.members()) {
            if (member.isFresh() && member.row.envelope().offset() < nextOffset(member.partition)) {
                return true;
            }
        }
        return false;
    }

    Settlement build(Set<MessageId> messageIds, List<Position> positions, Fence fence) {
        return new Settlement(
                deleted,
                inserted,
                updated,
                replaysTaken,
                replaysDone,
                replaysSkipped,
                failedKeys.changes(),
                List.copyOf(messageIds),
                positions,
                fence);
    }
}
