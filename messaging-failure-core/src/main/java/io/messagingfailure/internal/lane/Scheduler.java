package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.StoreException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a lane's next batch. Rows below the guard's mark are likely poison, so they take turns with newer work, whose
 * failures can reveal an outage. Of newer work, a backlog in the inbox goes before Kafka, whose records might only have
 * to wait behind it, and retries take turns with Kafka. Replays get what is left.
 */
final class Scheduler {

    private static final Log log = LogFactory.getLog(Lane.class);

    /** Replays get one turn in this many, even if live traffic never lets up. */
    private static final int TURNS_PER_REPLAY = 16;

    /** How many replays may wait in the inbox before more are read. */
    private static final int REPLAY_WINDOW = 5_000;

    /** While Kafka has a backlog, rows that fall due gather for this long, so that they share a call. */
    private static final long GATHER_MILLIS = 200;

    private static final int REPLAY_BACKOFF_STEP = 3;
    private static final long NEVER = Long.MAX_VALUE;

    private final LaneContext context;
    private final Inbox inbox;
    private final OutageGuard guard;
    private final Intake intake;
    private final Deque<Partition> mayHaveReplays = new ArrayDeque<>();

    private boolean olderHasTurn;
    private boolean kafkaHasTurn;
    private long gatherUntil;
    private int turnsSinceReplay;
    private long replaysNotBefore;
    private long batchDueAt = NEVER;

    Scheduler(LaneContext context, Inbox inbox, OutageGuard guard, Intake intake) {
        this.context = context;
        this.inbox = inbox;
        this.guard = guard;
        this.intake = intake;
    }

    void lookForReplays(Partition partition) {
        if (!mayHaveReplays.contains(partition)) {
            mayHaveReplays.add(partition);
        }
        replaysNotBefore = 0;
    }

    /**
     * A bypassed failure must not let replays pause live traffic, so they leave the batch for a while.
     *
     * @return whether live messages remain, to which the bypass applies
     */
    boolean deferReplays(Batch batch, Bypassed bypassed) {
        if (batch.open.stream().anyMatch(Message::isReplay)) {
            Duration delay = context.settings().bypassBackoff().delay(REPLAY_BACKOFF_STEP);
            replaysNotBefore = context.now() + delay.toMillis();
            intake.deferReplays(batch, replaysNotBefore);
            log.warn(context.subject() + " puts off its replays for " + Durations.text(delay) + ". Bypassed "
                    + Failures.summary(bypassed.rule.matched()));
        }
        return !batch.open.isEmpty();
    }

    void forget(Partition partition) {
        mayHaveReplays.remove(partition);
    }

    /** When there will be work, unless a record or a request comes first. */
    long nextAt() {
        return Math.min(inbox.heads.nextDueAt(), batchDueAt);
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
        gatherUntil = hasRoom(batch) ? now + GATHER_MILLIS : 0;
        kafkaHasTurn = gatherUntil != 0 || batch.open.stream().anyMatch(message -> message.attempts.failed());
        return batch;
    }

    private boolean hasRoom(Batch batch) {
        long bytes = batch.open.stream()
                .mapToLong(message -> message.envelope.size())
                .sum();
        return batch.open.size() < context.settings().batchSize()
                && 2 * bytes < context.settings().batchBytes();
    }

    private @Nullable Batch due(boolean newer) {
        LaneSettings settings = context.settings();
        List<Inbox.Entry> entries =
                inbox.heads.chooseDue(guard.mark(), newer, settings.batchSize(), settings.batchBytes());
        return entries.isEmpty() ? null : intake.load(entries, Batch.Purpose.WORK);
    }

    private @Nullable Batch fresh(long now) {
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
        return intake.fresh();
    }

    private @Nullable Batch replays(long now) {
        turnsSinceReplay = 0;
        if (now < replaysNotBefore
                || (inbox.replays() >= REPLAY_WINDOW
                        && inbox.heads.all().findAny().isPresent())) {
            return null;
        }
        LaneSettings settings = context.settings();
        while (!mayHaveReplays.isEmpty()) {
            List<InboxRow> rows;
            try {
                rows = context.store()
                        .queuedReplays(mayHaveReplays.getFirst(), settings.batchSize(), settings.batchBytes());
            } catch (StoreException e) {
                log.warn(context.subject() + " cannot look for replays, and tries again in "
                        + Durations.text(settings.redeliveryDelay()) + ". " + e.getMessage());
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
