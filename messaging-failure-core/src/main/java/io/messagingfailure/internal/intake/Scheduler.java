package io.messagingfailure.internal.intake;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.failure.OutageGuard;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LaneSettings;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.rules.Rule;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the next batch of ordinary work. Rows below the guard's mark are likely poison, so they take turns with newer work, whose
 * failures can reveal an outage. Of newer work, a backlog in the inbox goes before Kafka, whose records might only have
 * to wait behind it, and retries take turns with Kafka. Replays get what is left.
 */
public final class Scheduler {

    /** Replays get one turn in this many, even if live traffic never lets up. */
    private static final int TURNS_PER_REPLAY = 16;

    /** How many replays may wait in the inbox before more are read. */
    private static final int REPLAY_WINDOW = 5_000;

    /** While Kafka has a backlog, rows that fall due gather for this long, so that they share a call. */
    private static final long GATHER_MILLIS = 200;

    private static final int REPLAY_BACKOFF_STEP = 3;
    private static final long NEVER = Long.MAX_VALUE;

    private final LaneContext context;
    private final InboxIndex inbox;
    private final OutageGuard guard;
    private final Intake intake;
    private final Deque<Partition> mayHaveReplays = new ArrayDeque<>();

    private final ReadAhead readAhead;
    private long mark;
    private boolean olderHasTurn;
    private boolean kafkaHasTurn;
    private long gatherUntil;
    private int turnsSinceReplay;
    private long replaysNotBefore;
    private long batchDueAt = NEVER;

    public Scheduler(Intake intake, OutageGuard guard) {
        this.context = intake.context();
        this.inbox = intake.inbox();
        this.guard = guard;
        this.intake = intake;
        this.readAhead = new ReadAhead(context.settings(), inbox);
    }

    public void lookForReplays(Partition partition) {
        if (!mayHaveReplays.contains(partition)) {
            mayHaveReplays.add(partition);
        }
        replaysNotBefore = 0;
    }

    /** Reads no replays for a while, since one has met a bypassed failure. Returns until when. */
    public long putOffReplays(Rule bypass) {
        Duration delay = context.settings().bypassBackoff().delay(REPLAY_BACKOFF_STEP);
        context.warn("puts off its replays for " + LaneContext.text(delay) + ". Bypassed "
                + Failures.summary(bypass.matched()));
        replaysNotBefore = context.now() + delay.toMillis();
        return replaysNotBefore;
    }

    public void forget(Partition partition) {
        mayHaveReplays.remove(partition);
    }

    /** When there will be work, unless a record or a request comes first. */
    long nextAt() {
        long readAt = readAhead.notBefore() > context.now() ? readAhead.notBefore() : NEVER;
        return Math.min(Math.min(inbox.runnable.nextDueAt(), batchDueAt), readAt);
    }

    @Nullable
    Batch next(long now) {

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
        if (now < readAhead.notBefore()) {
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
        if (batch != null) {
            readAhead.read(batch, now);
        }
        return batch;
    }

    @Nullable
    Batch replays(long now) {
        turnsSinceReplay = 0;
        if (now < replaysNotBefore || (inbox.replays() >= REPLAY_WINDOW && inbox.hasHeads())) {
            return null;
        }
        LaneSettings settings = context.settings();
        while (!mayHaveReplays.isEmpty()) {
            List<InboxRow> rows;
            try {
                rows = context.store()
                        .queuedReplays(mayHaveReplays.getFirst(), settings.batchSize(), settings.batchBytes());
            } catch (StoreException e) {
                context.warn("cannot look for replays, and tries again in "
                        + LaneContext.text(settings.redeliveryDelay()) + ". " + e.getMessage());
                replaysNotBefore = now + settings.redeliveryDelay().toMillis();
                return null;
            }
            Partition partition = mayHaveReplays.removeFirst();
            if (!rows.isEmpty()) {
                mayHaveReplays.addLast(partition);
                return intake.replays(rows);
            }
        }
        return null;
    }
}
