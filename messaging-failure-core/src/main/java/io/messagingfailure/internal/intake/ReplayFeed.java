package io.messagingfailure.internal.intake;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.ReplayRun;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.rules.Rule;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes batches of the dead letters that are queued for replay, as fast as their runs allow, and ends the queue of a
 * run that has been stopped. Trouble with the tables of replays holds up nothing else.
 */
public final class ReplayFeed {

    /** How many replays may wait in the inbox before more are read. */
    private static final int REPLAY_WINDOW = 5_000;

    /** A run with a rate limit begins a second's worth in so many batches. */
    private static final int BATCHES_PER_SECOND = 5;

    private static final int BACKOFF_STEP = 3;
    private static final long NEVER = Long.MAX_VALUE;

    private final LaneContext context;
    private final InboxIndex inbox;
    private final Intake intake;
    private final ReplayRuns runs;
    private final ReplayBatchSize size;
    private final Withdrawals withdrawals;

    /** The partitions that may have replays queued, in the order of their turns. */
    private final Deque<Partition> turns = new ArrayDeque<>();

    /** The runs of those that have been looked into since operators last changed anything. */
    private final Map<Partition, List<Long>> runsIn = new HashMap<>();

    private boolean dropping;
    private long steerAt;
    private long notBefore;
    private long nextAt = NEVER;

    public ReplayFeed(Intake intake) {
        this.context = intake.context();
        this.inbox = intake.inbox();
        this.intake = intake;
        this.runs = new ReplayRuns(context);
        this.size = new ReplayBatchSize(context.settings());
        this.withdrawals = new Withdrawals(intake);
    }

    public Withdrawals withdrawals() {
        return withdrawals;
    }

    /** The partition is new to the lane. */
    public void lookIn(Partition partition) {
        if (!turns.contains(partition)) {
            turns.add(partition);
        }
        runsIn.remove(partition);
        notBefore = 0;
        runs.expire();
        withdrawals.expire();
    }

    /** Operators have changed something. */
    public void lookAgain() {
        intake.claims().partitions().forEach(this::lookIn);
    }

    /** Reads no replays for a while, since one has met a bypassed failure. Returns until when. */
    public long putOff(Rule bypass, List<Message> batch) {
        Duration delay = context.settings().bypassBackoff().delay(BACKOFF_STEP);
        String summary = Failures.summary(bypass.matched());
        context.warn("puts off its replays for " + LaneContext.text(delay) + ". Bypassed " + summary);
        notBefore = context.now() + delay.toMillis();
        try {
            runs.bypassed(batch, summary);
        } catch (StoreException e) {
            notBefore = failed(e, context.now());
        }
        return notBefore;
    }

    public void forget(Partition partition) {
        turns.remove(partition);
        runsIn.remove(partition);
        runs.forget(partition);
        withdrawals.forget(partition);
    }

    /** Follows a settlement that has committed. */
    public void settled(List<Verdict.On> verdicts) {
        for (Verdict.On on : verdicts) {
            if (on.message().isReplay()) {
                on.message().members().forEach(member -> runs.settled(member, on.verdict()));
                withdrawals.settled(on);
            }
        }
    }

    /** Reports how replays have gone, and finds those that must not go on. It does so while the lane is paused too. */
    public void steer(long now, @Nullable Batch inHand) {
        if (now < steerAt) {
            return;
        }
        try {
            if (runs.report(now)) {
                withdrawals.expire();
            }
            withdrawals.find(runs);
            dropping = !turns.isEmpty() && (inHand == null || !hasQueued(inHand)) && dropStopped();
        } catch (StoreException e) {
            steerAt = failed(e, now);
            dropping = false;
        }
    }

    /** Whether the batch has replays that the store still takes for queued. Such a batch has only replays. */
    public static boolean hasQueued(Batch batch) {
        List<Message> open = batch.open();
        return !open.isEmpty() && open.get(0).isReplay() && !open.stream().allMatch(Message::isStored);
    }

    /** Ends a chunk of what stopped runs have queued, and returns whether there may be more. */
    private boolean dropStopped() {
        for (Partition partition : turns) {
            for (Iterator<Long> each = runsIn(partition).iterator(); each.hasNext(); ) {
                long run = each.next();
                if (runs.get(run).stopped()) {
                    if (context.store().replays().dropQueued(partition, run)) {
                        return true;
                    }
                    each.remove();
                }
            }
        }
        return false;
    }

    /** Whether {@link #steer} has more to do at once. */
    public boolean isDropping() {
        return dropping;
    }

    private List<Long> runsIn(Partition partition) {
        return runsIn.computeIfAbsent(
                partition, absent -> new ArrayList<>(context.store().replays().queuedRuns(partition)));
    }

    /** The lane is ready for another batch. */
    void batchEnded(long now) {
        size.ended(now);
    }

    /** When a run that {@link #next} has just passed over may go on. */
    long nextAt() {
        return nextAt;
    }

    @Nullable
    Batch next(long now) {
        nextAt = NEVER;
        if (now < notBefore || (inbox.replays() >= REPLAY_WINDOW && inbox.hasHeads())) {
            return null;
        }
        try {
            for (int left = turns.size(); left > 0; left--) {
                Partition partition = turns.getFirst();
                List<Long> ids = runsIn(partition);
                List<InboxRow> rows = read(partition, ids, now);
                turns.removeFirst();
                if (!ids.isEmpty()) {
                    turns.addLast(partition);
                }
                if (!rows.isEmpty()) {
                    size.begun(rows.size(), now);
                    return intake.replays(rows);
                }
            }
        } catch (StoreException e) {
            notBefore = failed(e, now);
        }
        return null;
    }

    /** Runs with no rate limit go together, in the partition's order. It takes those that have ended out of {@code ids}. */
    private List<InboxRow> read(Partition partition, List<Long> ids, long now) {
        List<Long> free = new ArrayList<>();
        List<ReplayRun> paced = new ArrayList<>();
        for (ReplayRun run : ids.stream().map(runs::get).toList()) {
            if (!run.stopped() && run.perSecond() == 0) {
                free.add(run.id());
            } else if (!run.stopped()) {
                paced.add(run);
            }
        }
        List<InboxRow> rows = queued(partition, ids, free, Integer.MAX_VALUE);
        if (!rows.isEmpty()) {
            runs.begun(rows, free);
            return rows;
        }
        for (ReplayRun run : paced) {
            List<Long> own = List.of(run.id());
            rows = now < run.pacedUntil()
                    ? List.of()
                    : queued(partition, ids, own, Math.max(1, run.perSecond() / BATCHES_PER_SECOND));
            if (!rows.isEmpty() && runs.pace(run, InboxRow.byWinner(rows).size(), now)) {
                runs.begun(rows, own);
                return rows;
            } else if (!rows.isEmpty() || now < run.pacedUntil()) {
                nextAt = Math.min(nextAt, Math.max(now + 1, run.pacedUntil()));
            }
        }
        return List.of();
    }

    private List<InboxRow> queued(Partition partition, List<Long> all, List<Long> some, int most) {
        int room = Math.min(Math.min(most, size.most()), runs.room(some));
        if (room <= 0) {
            return List.of();
        }
        List<InboxRow> rows = context.store()
                .replays()
                .queued(partition, some, room, context.settings().batchBytes());
        if (rows.isEmpty()) {
            all.removeAll(some);
        }
        return rows;
    }

    /** Returns when to try again. */
    private long failed(StoreException e, long now) {
        Duration delay = context.settings().redeliveryDelay();
        context.warn("cannot look for replays, and tries again in " + LaneContext.text(delay) + ". " + e.getMessage());
        return now + delay.toMillis();
    }
}
