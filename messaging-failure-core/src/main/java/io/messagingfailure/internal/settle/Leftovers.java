package io.messagingfailure.internal.settle;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.failure.Diagnosis;
import io.messagingfailure.internal.intake.InboxIndex;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.Fence;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LaneSettings;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.RowId;
import io.messagingfailure.internal.port.RowState;
import java.io.Serial;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Fails what waits in a partition that its topic no longer has, since no lane will ever run it: the inbox rows and the
 * queued replays. The {@link DeadLetterWriter} then moves them like any others.
 */
public final class Leftovers {

    /** The failure of these dead letters. */
    static final class PartitionGoneException extends RuntimeException {

        @Serial
        private static final long serialVersionUID = 1L;

        PartitionGoneException(Partition gone) {
            super("The topic " + gone.topic() + " no longer has a partition " + gone.number(), null, false, false);
        }
    }

    /** A replay can be queued, or an earlier owner can write, just as the partition is found to be gone. */
    private static final long RECHECK_MILLIS = 30_000;

    private final LaneContext context;
    private final LaneSettings settings;
    private final DeadLetterWriter writer;
    private long dueAt;

    public Leftovers(LaneContext context, DeadLetterWriter writer) {
        this.context = context;
        this.settings = context.settings();
        this.writer = writer;
    }

    public void step(long now, boolean justClaimed) {
        dueAt = justClaimed ? now : dueAt;
        if (now >= dueAt) {
            List<Position> claimed = context.source().claimVanished();
            try {
                claimed.forEach(this::failAll);
            } finally {
                claimed.forEach(context.source()::release);
            }
            dueAt = now + RECHECK_MILLIS;
        }
    }

    /** It ends early if the partition is taken from it. */
    private void failAll(Position claimed) {
        Partition partition = claimed.partition();
        Overtaking overtaking = new Overtaking(context);
        overtaking.claimed(partition);
        // Nothing is left to wait behind a held key, and a replay's row takes the place of its stub.
        context.store().releaseHolds(partition);
        writer.sweep(partition, context.now());
        Failure failure = new Diagnosis(
                        new PartitionGoneException(partition), context.clock().instant())
                .full();
        Deque<List<InboxEntry>> waiting = waitingRows(partition);
        for (Position position = claimed; ; ) {
            boolean stored = !waiting.isEmpty();
            List<InboxRow> rows = stored
                    ? context.store().load(takeBatch(partition, waiting))
                    : context.store().queuedReplays(partition, settings.batchSize(), settings.batchBytes());
            List<Message> messages = Message.of(rows, stored, row -> null);
            overtaking.lookUp(messages);
            SettlementBuilder builder = new SettlementBuilder(context, new InboxIndex(), overtaking.update());
            messages.forEach(message -> builder.add(message, new Verdict.Condemned(message.row.attempts(), failure)));
            position = position.takenBy(position.owner(), position.offset(), 0);
            if (rows.isEmpty()
                    || !(context.store().settle(builder.build(Set.of(), List.of(position), Fence.ADVANCE))
                            instanceof Commit.Done)) {
                return;
            }
            builder.failedKeys.committed();
        }
    }

    /** In the sets that share a fate. */
    private Deque<List<InboxEntry>> waitingRows(Partition partition) {
        Map<Long, List<InboxEntry>> byWinner = new TreeMap<>();
        context.store().scan(partition, row -> {
            if (row.state() == RowState.WAITING) {
                byWinner.computeIfAbsent(row.winnerSeq(), seq -> new ArrayList<>())
                        .add(row);
            }
        });
        return new ArrayDeque<>(byWinner.values());
    }

    private List<RowId> takeBatch(Partition partition, Deque<List<InboxEntry>> waiting) {
        List<RowId> ids = new ArrayList<>();
        for (long bytes = 0;
                !waiting.isEmpty() && ids.size() < settings.batchSize() && bytes < settings.batchBytes(); ) {
            for (InboxEntry row : waiting.remove()) {
                ids.add(new RowId(partition, row.seq()));
                bytes += row.size();
            }
        }
        return ids;
    }
}
