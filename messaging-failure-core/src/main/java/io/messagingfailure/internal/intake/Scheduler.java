package io.messagingfailure.internal.intake;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.failure.OutageGuard;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LaneSettings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the next batch of ordinary work. Rows below the guard's mark are likely poison, so they take turns with newer work, whose
 * failures can reveal an outage. Of newer work, a backlog in the inbox goes before Kafka, whose records might only have
 * to wait behind it, and retries take turns with Kafka. Replays get what is left.
 */
final class Scheduler {

    /** Replays get one turn in this many, even if live traffic never lets up. */
    private static final int TURNS_PER_REPLAY = 16;

    /** While Kafka has a backlog, rows that fall due gather for this long, so that they share a call. */
    private static final long GATHER_MILLIS = 200;

    private static final long NEVER = Long.MAX_VALUE;

    private final LaneContext context;
    private final InboxIndex inbox;
    private final OutageGuard guard;
    private final Intake intake;
    private final ReplayFeed replays;

    private final ReadAhead readAhead;
    private long mark;
    private boolean olderHasTurn;
    private boolean kafkaHasTurn;
    private long gatherUntil;
    private int turnsSinceReplay;
    private long batchDueAt = NEVER;

    Scheduler(Intake intake, OutageGuard guard, ReplayFeed replays) {
        this.replays = replays;
        this.context = intake.context();
        this.inbox = intake.inbox();
        this.guard = guard;
        this.intake = intake;
        this.readAhead = new ReadAhead(context.settings().batchSize());
    }

    /** When there will be work, unless a record or a request comes first. */
    long nextAt() {
        long now = context.now();
        long notBefore = readAhead.notBefore(inbox.pending(), now);
        long readAt = notBefore > now ? notBefore : NEVER;
        return Math.min(Math.min(inbox.runnable.nextDueAt(), batchDueAt), Math.min(readAt, replays.nextAt()));
    }

    @Nullable
    Batch next(long now) {

        replays.batchEnded(now);
        Batch batch = ++turnsSinceReplay >= TURNS_PER_REPLAY ? replays(now) : null;
        if (batch == null) {
            batch = live(now);
        }
        return batch != null ? batch : replays(now);
    }

    private @Nullable Batch live(long now) {
        // When the mark has just risen, an older row shows soonest whether an outage has ended.
        olderHasTurn |= guard.state().mark() > mark;
        mark = guard.state().mark();
        Batch batch = olderHasTurn ? due(false) : null;
        olderHasTurn = batch == null;
        if (batch == null) {
            batch = newer(now);
        }
        if (batch == null) {
            batch = due(false);
            olderHasTurn = batch == null;
        }
        return batch;
    }

    private @Nullable Batch newer(long now) {
        Batch batch = kafkaHasTurn || now < gatherUntil ? fresh(now) : null;
        kafkaHasTurn = false;
        if (batch != null) {
            return batch;
        }
        batch = due(true);
        if (batch == null) {
            return fresh(now);
        }
        gatherUntil = intake.hasRoom(batch) ? now + GATHER_MILLIS : 0;
        kafkaHasTurn = gatherUntil != 0
                || batch.open().stream()
                        .anyMatch(message -> message.row.attempts().failed());
        return batch;
    }

    private @Nullable Batch due(boolean newer) {
        LaneSettings settings = context.settings();
        List<InboxIndex.Entry> entries = inbox.runnable.chooseDue(mark, newer, settings);
        return entries.isEmpty()
                ? null
                : intake.load(Intake.leastSuspect(entries, settings.batchSize()), Batch.Purpose.WORK);
    }

    private @Nullable Batch fresh(long now) {
        if (now < readAhead.notBefore(inbox.pending(), now)) {
            batchDueAt = NEVER;
            return null;
        }
        long maxWait = context.settings().maxWait().toMillis();
        if (maxWait > 0) {
            int buffered = context.source().buffered();
            if (buffered > 0 && buffered < intake.room()) {
                batchDueAt = Math.min(batchDueAt, now + maxWait);
                if (now < batchDueAt) {
                    return null;
                }
            }
            batchDueAt = NEVER;
        }
        Batch batch = intake.fromKafka(intake.room(), Batch.Purpose.WORK);
        if (batch != null
                && context.settings().parallelism() > 1
                && batch.open().stream().anyMatch(Message::isUndecided)) {
            readAhead.foundWork(inbox.pending(), now);
        }
        return batch;
    }

    private @Nullable Batch replays(long now) {
        turnsSinceReplay = 0;
        return replays.next(now);
    }
}
