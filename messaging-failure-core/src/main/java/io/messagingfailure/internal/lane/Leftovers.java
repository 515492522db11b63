package io.messagingfailure.internal.lane;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.RowId;
import io.messagingfailure.internal.port.RowState;
import java.io.Serial;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Fails what waits in a partition that its topic no longer has, since no lane will ever run it: the inbox rows and the
 * queued replays. The {@link DeadLetterWriter} then moves them like any others.
 */
final class Leftovers {

    /** The failure of these dead letters. */
    static final class PartitionGoneException extends RuntimeException {

        @Serial
        private static final long serialVersionUID = 1L;

        PartitionGoneException(Partition partition) {
            super(
                    "The topic " + partition.topic() + " no longer has a partition " + partition.number(),
                    null,
                    false,
                    false);
        }
    }

    /** A replay can be queued, or an earlier owner can write, just as the partition is found to be gone. */
    private static final long RECHECK_MILLIS = 30_000;

    private final LaneContext context;
    private final DeadLetterWriter writer;
    private long dueAt;

    Leftovers(LaneContext context, DeadLetterWriter writer) {
        this.context = context;
        this.writer = writer;
    }

    void lookNow() {
        dueAt = 0;
    }

    void step(long now) {
        if (now < dueAt) {
            return;
        }
        List<Position> claimed = context.source().claimVanished();
        try {
            claimed.forEach(position -> new Sweep(position).run());
        } finally {
            claimed.forEach(context.source()::release);
        }
        dueAt = now + RECHECK_MILLIS;
    }

    /** One partition's work. It ends early if the partition is taken from it. */
    private final class Sweep {

        private final Partition partition;
        private final Overtaking overtaking = new Overtaking(context);
        private Position position;

        Sweep(Position position) {
            this.partition = position.partition();
            this.position = position;
        }

        void run() {
            LaneSettings settings = context.settings();
            overtaking.claimed(partition);
            // Nothing is left to wait behind a held key, and a replay's row takes the place of its stub.
            context.store().releaseHolds(partition);
            writer.sweep(partition, context.now());
            for (List<RowId> chunk : waitingRows()) {
                if (!fail(context.store().load(chunk), true)) {
                    return;
                }
            }
            List<InboxRow> replays;
            do {
                replays = context.store().queuedReplays(partition, settings.batchSize(), settings.batchBytes());
            } while (!replays.isEmpty() && fail(replays, false));
        }

        /** In chunks of about a batch, which keep together the rows that share a fate. */
        private List<List<RowId>> waitingRows() {
            Map<Long, List<InboxEntry>> byWinner = new TreeMap<>();
            context.store().scan(partition, row -> {
                if (row.state() == RowState.WAITING) {
                    byWinner.computeIfAbsent(row.winnerSeq(), seq -> new ArrayList<>())
                            .add(row);
                }
            });
            List<List<RowId>> chunks = new ArrayList<>();
            List<RowId> chunk = new ArrayList<>();
            long bytes = 0;
            for (List<InboxEntry> rows : byWinner.values()) {
                if (chunks.isEmpty()
                        || chunk.size() >= context.settings().batchSize()
                        || bytes >= context.settings().batchBytes()) {
                    chunk = new ArrayList<>();
                    chunks.add(chunk);
                    bytes = 0;
                }
                for (InboxEntry row : rows) {
                    chunk.add(new RowId(partition, row.seq()));
                    bytes += row.size();
                }
            }
            return chunks;
        }

        /** Returns whether it committed. */
        private boolean fail(List<InboxRow> rows, boolean stored) {
            long now = context.now();
            Failure failure = new Diagnosis(new PartitionGoneException(partition), Instant.ofEpochMilli(now)).full();
            List<Message> messages = Message.of(rows, stored);
            overtaking.lookUp(new Batch(messages, Batch.Purpose.WORK, false));
            Draft draft = new Draft(position.guard(), overtaking.update());
            for (Message message : messages) {
                draft.write(message, RowState.FAILED, now, message.attempts, failure);
                draft.failedKeys.ended(message, Overtaking.Ending.FAILED_FOR_GOOD);
            }
            position = position.takenBy(position.owner(), position.offset(), 0);
            draft.positions = List.of(position);
            if (!(context.store().settle(draft.settlement()) instanceof Commit.Done)) {
                return false;
            }
            draft.failedKeys.committed();
            return true;
        }
    }
}
