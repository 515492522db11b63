package io.messagingfailure.internal.failure;

import static java.time.Duration.ofMinutes;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Plan;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.GuardState;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.rules.Decision;
import java.util.ArrayList;
import java.util.List;

/**
 * Tells an outage from poison when nobody has classified the failure. Messages that fail with no success after them
 * form a streak, which each joins only once, and a long streak suspends the lane until a probe succeeds. What waited
 * before that success is then taken for poison: it is below the mark, and its failures join no streak.
 */
public final class OutageGuard {

    /** The final verdicts of one settlement, and the guard's state once that has committed. */
    public record Ruling(List<Verdict.On> verdicts, GuardState state) {}

    private static final long IDLE_MILLIS = ofMinutes(15).toMillis();

    private final LaneContext context;
    private final int threshold;
    private GuardState state = GuardState.INITIAL;
    private String cause = "";
    private long lastTick;
    private long lastActive;

    public OutageGuard(LaneContext context) {
        this.context = context;
        this.threshold = context.settings().guardThreshold();
    }

    public GuardState state() {
        return state;
    }

    public boolean isSuspended() {
        return suspendsAt(state.streak());
    }

    private boolean suspendsAt(int streak) {
        return threshold > 0 && streak >= threshold;
    }

    /** Counts on from the streak so far. */
    public Plan.Streak streak() {
        return new Plan.Streak() {
            private int length = state.streak();

            @Override
            public boolean endsWith(Message message, Verdict verdict) {
                return joins(message, verdict) && suspendsAt(++length);
            }

            @Override
            public void interrupt() {
                length = 0;
            }
        };
    }

    /**
     * Whether the verdict lengthens the streak. A message that has only ever failed transiently has a second turn when
     * it fails in another way, as a long wait for a partial outage may run into a bad deploy.
     */
    private boolean joins(Message message, Verdict verdict) {
        if (!(verdict instanceof Verdict.Failed failed) || !failed.isDoubtful() || threshold == 0 || isSuspended()) {
            return false;
        }
        Attempts attempts = message.row.attempts();
        boolean hasTurn = !attempts.counted() || (attempts.retries() == 0 && failed.cause() != Verdict.Cause.TRANSIENT);
        return hasTurn && !message.isReplay() && message.row.seq() > state.mark();
    }

    /** Has the last word on the failures of one settlement. It changes nothing. */
    public Ruling review(List<Verdict.On> settled, Batch.Purpose purpose) {
        GuardState after = after(settled);
        List<Verdict.On> verdicts = new ArrayList<>(settled.size());
        for (Verdict.On on : settled) {
            verdicts.add(
                    on.verdict() instanceof Verdict.Failed failed
                            ? new Verdict.On(
                                    on.message(), review(on.message(), failed, suspendsAt(after.streak()), purpose))
                            : on);
        }
        return new Ruling(verdicts, after);
    }

    /**
     * Only the end of a suspension raises the mark, so rows that merely wait behind a key keep their protection. If the
     * newest message that was handled had failed before, that was an outage, so the mark moves down to it.
     */
    private GuardState after(List<Verdict.On> settled) {
        boolean succeeded = false;
        InboxRow newest = null;
        int joining = 0;
        for (Verdict.On on : settled) {
            InboxRow row = on.message().row;
            if (Verdict.HANDLED.equals(on.verdict())) {
                succeeded = true;
                newest = !on.message().isReplay() && (newest == null || row.seq() > newest.seq()) ? row : newest;
            } else if (joins(on.message(), on.verdict())) {
                joining++;
            }
        }
        if (!succeeded) {
            return joining == 0 ? state : new GuardState(state.mark(), state.streak() + joining, 0);
        } else if (newest != null
                && (newest.seq() > state.mark()
                        ? isSuspended()
                        : newest.attempts().failed())) {
            return new GuardState(newest.seq(), 0, 0);
        }
        return new GuardState(state.mark(), 0, 0);
    }

    private Verdict review(Message message, Verdict.Failed failed, boolean suspended, Batch.Purpose purpose) {
        Decision decision = failed.decision();
        Attempts before = message.row.attempts();
        if (suspended && failed.isDoubtful()) {
            if (purpose != Batch.Purpose.RELEASE || failed.cause() != Verdict.Cause.UNCLASSIFIED) {
                return new Verdict.Excused(message.row.dueAt(), before.excused(failed.alone()), failed.failure());
            }
            decision = Decision.DEAD_LETTER;
        }
        long delay =
                decision instanceof Decision.ScheduleRetry retry ? retry.delay().toMillis() : 0;
        boolean isTransient = failed.cause() == Verdict.Cause.TRANSIENT;
        Attempts attempts = before.spent(failed.failures(), isTransient, delay, failed.alone(), joins(message, failed));
        if (decision instanceof Decision.ScheduleRetry) {
            return new Verdict.Retry(context.now() + delay, attempts, failed.failure());
        }
        return decision instanceof Decision.Discard
                ? Verdict.DISCARDED
                : new Verdict.Condemned(attempts, failed.traced().get());
    }

    public void committed(Ruling ruling) {
        state = ruling.state();
        for (Verdict.On on : ruling.verdicts()) {
            Failure failure = on.verdict() instanceof Verdict.Excused excused ? excused.failure() : null;
            if (failure != null) {
                cause = ": " + failure.rootCauseType() + (failure.frame().isEmpty() ? "" : " in " + failure.frame());
            }
        }
    }

    public String reason() {
        return "Messages failed at least " + threshold + " times in a row, which looks like an outage" + cause;
    }

    /** Takes on the state of a partition that the lane has claimed, erring towards an outage. */
    public void adopt(GuardState claimed, boolean firstPartition, boolean hasRows, boolean laneHadRows) {
        long mark = !hasRows ? state.mark() : laneHadRows ? Math.min(state.mark(), claimed.mark()) : claimed.mark();
        int streak = Math.max(state.streak(), claimed.streak());
        long millis = Math.max(state.suspendedMillis(), claimed.suspendedMillis());
        state = firstPartition ? claimed : new GuardState(mark, streak, millis);
    }

    /** Whether a position that holds {@code stored} must be written, even if nothing else about it changes. */
    public static boolean mustStore(GuardState current, GuardState stored, boolean hasRows) {
        return current.streak() != stored.streak()
                || current.suspendedMillis() != stored.suspendedMillis()
                || (hasRows && current.mark() != stored.mark());
    }

    /** Lets time pass, and returns whether the streak has ended because the lane is idle or has no row to probe with. */
    public boolean tick(long now, boolean working, boolean paused, boolean canProbe) {
        if (isSuspended() && !paused && lastTick != 0) {
            state = new GuardState(state.mark(), state.streak(), state.suspendedMillis() + Math.max(0, now - lastTick));
        }
        if (working || paused || (isSuspended() && canProbe) || lastTick == 0) {
            lastActive = now;
        }
        lastTick = now;
        boolean ended = state.streak() > 0 && now - lastActive >= (isSuspended() ? 1 : IDLE_MILLIS);
        state = ended ? new GuardState(state.mark(), 0, 0) : state;
        return ended;
    }

    public void restartReleaseClock() {
        state = new GuardState(state.mark(), state.streak(), 0);
    }
}
