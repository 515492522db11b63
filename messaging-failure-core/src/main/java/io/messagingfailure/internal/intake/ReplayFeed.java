package io.messagingfailure.internal.intake;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Judgement;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.intake.InboxIndex.Entry;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LaneSettings;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.ReplayRun;
import io.messagingfailure.internal.port.RowId;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.rules.Rule;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes batches of the dead letters that are queued for replay, as fast as their runs allow, and takes back those of a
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

    /** The partitions that may have replays queued, in the order of their turns. */
    private final Deque<Partition> turns = new ArrayDeque<>();

    /** The runs of those that have been looked into since operators last changed anything. */
    private final Map<Partition, List<Long>> runsIn = new HashMap<>();

    /** The replays of stopped runs in the inbox or in a batch, each with whether its retries are to end too. */
    private final Map<RowId, Boolean> withdrawn = new LinkedHashMap<>();

    private boolean withdrawalsKnown;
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
    }

    /** The partition is new to the lane. */
    public void lookIn(Partition partition) {
        if (!turns.contains(partition)) {
            turns.add(partition);
        }
        runsIn.remove(partition);
        notBefore = 0;
        runs.expire();
        withdrawalsKnown = false;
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
        withdrawn.keySet().removeIf(id -> id.partition().equals(partition));
    }

    /** Follows a settlement that has committed. */
    public void settled(List<Verdict.On> verdicts) {
        for (Verdict.On on : verdicts) {
            if (on.message().isReplay()) {
                on.message().members().forEach(member -> runs.settled(member, on.verdict()));
                // A call that was in progress at the stop may have left a row.
                withdrawalsKnown &= on.verdict() instanceof Verdict.Untried
                        || !withdrawn.containsKey(on.message().row.id());
            }
        }
    }

    /** Reports how replays have gone, and finds those that must not go on. It does so while the lane is paused too. */
    public void steer(long now, @Nullable Batch inHand) {
        if (now < steerAt) {
            return;
        }
        try {
            withdrawalsKnown &= !runs.report(now);
            if (!withdrawalsKnown) {
                withdrawn.clear();
                runs.stoppedInHand().forEach(id -> withdrawn.put(id, false));
                for (Partition partition : inbox.replays() == 0
                        ? List.<Partition>of()
                        : intake.claims().partitions()) {
                    context.store()
                            .replays()
                            .withdrawn(partition)
                            .forEach((seq, cancelled) -> withdrawn.put(new RowId(partition, seq), cancelled));
                }
                withdrawalsKnown = true;
            }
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

    /**
     * The verdicts on the replays of stopped runs. One that has had no attempt stays the dead letter that it was. One that
     * has failed keeps its retries, unless an operator has cancelled.
     */
    public Judgement.Decided withdrawn(List<Message> batch) {
        Map<Message, Verdict> verdicts = new HashMap<>();
        for (Message message : withdrawn.isEmpty() ? List.<Message>of() : batch) {
            boolean open = message.isReplay() && message.isUndecided();
            Boolean cancelled = open ? withdrawn.get(message.row.id()) : null;
            Failure failure = message.row.failure();
            if (cancelled != null && (failure == null || cancelled)) {
                verdicts.put(
                        message,
                        failure == null ? Verdict.WITHDRAWN : Verdict.givenUp(message.row.attempts(), failure));
            }
        }
        return new Judgement.Decided(verdicts);
    }

    /** A batch of rows that have such verdicts. They need not wait for their time or their keys. */
    @Nullable
    Batch withdrawals() {
        LaneSettings settings = context.settings();
        List<Entry> chosen = new ArrayList<>();
        long bytes = 0;
        for (var each = withdrawn.entrySet().iterator();
                each.hasNext() && chosen.size() < settings.batchSize() && bytes < settings.batchBytes(); ) {
            Map.Entry<RowId, Boolean> row = each.next();
            Entry entry = inbox.of(row.getKey().partition()).get(row.getKey().seq());
            if (entry == null || entry.holds || !entry.replay || (entry.attempts.failed() && !row.getValue())) {
                each.remove();
            } else if (!entry.taken) {
                chosen.add(entry);
                bytes += entry.bytes;
            }
        }
        if (chosen.isEmpty()) {
            return null;
        }
        Batch batch = intake.load(chosen, Batch.Purpose.GIVING_UP);
        batch.apply(withdrawn(batch.open()));
        return batch;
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
