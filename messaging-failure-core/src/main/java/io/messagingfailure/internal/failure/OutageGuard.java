package io.messagingfailure.internal.failure;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Plan;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Attempts.Standing;
import io.messagingfailure.internal.port.GuardState;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.StoredTrace;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells an outage from poison when nobody has classified the failure: such a failure becomes a dead letter only on
 * {@link Evidence} that the handler works. It also suspends the lane when everything fails, which it sees from a streak
 * of messages that fail with no success after them. This is the guard's state; a {@link Review} makes its decisions.
 */
public final class OutageGuard {

    private static final long TRIAL_AFTER_MILLIS = 60_000;
    private static final long RECENT_MILLIS = 10_000;
    private static final int KEYS_REMEMBERED = 1_000;

    private final LaneContext context;
    private final FailedRows rows;
    private final int threshold;

    /** Keys whose last message became a dead letter from the allowance, the oldest first. */
    private final Set<Long> condemnedKeys = new LinkedHashSet<>();

    private GuardState state = GuardState.INITIAL;
    private Evidence evidence;
    private KeyTrial trial = KeyTrial.NONE;
    private @Nullable Long lastCondemnedKey;
    private Verdict.@Nullable Failed lastFailure;
    private @Nullable String lastFailureText;
    private boolean reported;
    private int recoveries;
    private int endings;
    private int freshSuccesses;
    private volatile long lastSuccessAt;
    private long stalledSince;
    private long lastTick;

    public OutageGuard(LaneContext context, FailedRows rows) {
        this.context = context;
        this.rows = rows;
        this.threshold = context.settings().guardThreshold();
        this.evidence = new Evidence(context.settings());
    }

    /** Has the last word on the verdicts of one settlement. Nothing changes until {@link #committed}. */
    public Review review(List<Verdict.On> settled, Batch.Purpose purpose) {
        return new Review(this, rows, settled, purpose, context.now());
    }

    public void committed(Review review) {
        state = review.state();
        evidence = review.evidence;
        if (review.lastFailure != null) {
            lastFailure = review.lastFailure;
            lastFailureText = null;
        }
        recoveries += review.recovered ? 1 : 0;
        endings += review.verdicts().stream().anyMatch(on -> Verdict.isFinal(on.verdict())) ? 1 : 0;
        lastSuccessAt = review.succeeded ? context.now() : lastSuccessAt;
        if (review.succeeded || !review.trial.equals(trial)) {
            stalledSince = context.now();
        }
        trial = review.trial;
        freshSuccesses = review.freshSuccesses;
        condemnedKeys.removeAll(review.followedKeys);
        review.condemnedKeys.forEach(key -> {
            condemnedKeys.add(key);
            lastCondemnedKey = key;
        });
        for (Iterator<Long> oldest = condemnedKeys.iterator();
                condemnedKeys.size() > KEYS_REMEMBERED;
                oldest.remove()) {
            oldest.next();
        }
    }

    /**
     * Lets time pass.
     *
     * @param paused whether something else keeps the lane from working
     * @param hasWork whether there is a message to try, without which a suspension could never end
     */
    public void tick(long now, boolean paused, boolean hasWork) {
        if (isSuspended() && !hasWork) {
            state = state.withStreak(state.mark(), 0);
        }
        boolean engaged = isEngaged();
        long passed = paused || lastTick == 0 ? 0 : Math.max(0, now - lastTick);
        if (engaged || state.heldMillis() > 0) {
            state = state.withHeldMillis(engaged ? state.heldMillis() + passed : 0);
        }
        stalledSince = engaged && !paused && lastTick != 0 ? stalledSince : now;
        reported = engaged && (reported || state.heldMillis() >= GuardState.REPORTED_MILLIS);
        lastTick = now;
    }

    /** Takes on the state of a partition that the lane has claimed, erring towards an outage. */
    public void adopt(GuardState claimed, boolean firstPartition, boolean hasRows, boolean laneHadRows) {
        long mark = !hasRows ? state.mark() : laneHadRows ? Math.min(state.mark(), claimed.mark()) : claimed.mark();
        state = firstPartition
                ? claimed
                : new GuardState(
                        mark,
                        Math.max(state.streak(), claimed.streak()),
                        Math.max(state.heldMillis(), claimed.heldMillis()),
                        state.released() || claimed.released(),
                        Evidence.merge(state.allowance(), claimed.allowance()));
        evidence.restore(state.allowance());
        trial = KeyTrial.NONE;
    }

    /** Whether a position that holds {@code stored} must be written now, even if nothing else about it changes. */
    public static boolean mustStore(GuardState current, GuardState stored, boolean hasRows) {
        return current.streak() != stored.streak()
                || current.released() != stored.released()
                || current.heldMillis() < stored.heldMillis()
                || (hasRows && current.mark() != stored.mark())
                || !Evidence.isAsGood(stored.allowance(), current.allowance());
    }

    public GuardState state() {
        return state;
    }

    /** Whether the lane takes no new work, and only probes. */
    public boolean isSuspended() {
        return suspendsAt(state.streak());
    }

    /** Whether the guard is what keeps any message from its fate. */
    public boolean isEngaged() {
        return isSuspended()
                || rows.count(Standing.HELD) > 0
                || (evidence.isHolding() && (rows.doubted() > 0 || awaitsFollower()))
                || waitsInVain();
    }

    /** Whether transient failures wait, and nothing has succeeded since. */
    public boolean waitsInVain() {
        return state.streak() > 0 && rows.count(Standing.TRANSIENT) + rows.count(Standing.PROBED) > 0;
    }

    /** Why the lane is to be called suspended, or null. A short hold is not worth reporting. */
    public @Nullable String reason() {
        String why;
        if (isSuspended()) {
            why = "Messages failed at least " + threshold + " times in a row, which looks like an outage";
        } else if (!reported || !isEngaged()) {
            return null;
        } else if (evidence.isHolding() || rows.count(Standing.HELD) > 0) {
            why = (evidence.keysFail() ? "Keys go on failing after a dead letter" : "Too few messages succeed")
                    + ", which looks like a partial outage (messaging.dead-letter.outage-guard.failure-ratio is "
                    + context.settings().failureRatio() + "). Failed messages wait, with the later ones of their keys";
        } else {
            why = "Messages fail transiently and none succeeds, which looks like an outage";
        }
        Failure last = lastFailure();
        if (last != null && lastFailureText == null) {
            lastFailureText = new StoredTrace(last).summary() + (last.frame().isEmpty() ? "" : " in " + last.frame());
        }
        return last == null ? why : why + ": " + lastFailureText;
    }

    /** The latest failure that it has had a say in, with its stack trace. */
    public @Nullable Failure lastFailure() {
        return lastFailure == null ? null : lastFailure.traced().get();
    }

    /** Counts on from the streak so far. */
    public Plan.Streak streak() {
        return new Plan.Streak() {
            private int length = state.streak();

            @Override
            public boolean endsWith(Message message, Verdict verdict) {
                return verdict instanceof Verdict.Failed failed && joins(message, failed) && suspendsAt(++length);
            }

            @Override
            public void interrupt() {
                length = 0;
            }
        };
    }

    /** How many held messages may become dead letters now. */
    public int allowance() {
        return allowance(evidence, false);
    }

    /** Held messages up to this sequence number are not among those: one success has been all that spoke against them. */
    public long sparedUpTo() {
        return evidence.failsTooOften() ? state.mark() : 0;
    }

    /** How many of those may have a message behind them. */
    public int pace() {
        return evidence.pace();
    }

    /** It changes when a message that had failed succeeds, or finds a rule, as the guard tries it. */
    public int recoveries() {
        return recoveries;
    }

    /** It changes when any message reaches its end. */
    public int endings() {
        return endings;
    }

    public KeyTrial trial() {
        return trial;
    }

    /** Whether a {@link KeyTrial} may begin, if every key has a failed head. */
    public boolean mayBeginTrial(long now) {
        return evidence.allowance(true) > 0
                && (trial.equals(KeyTrial.REFUNDED) || now - stalledSince >= TRIAL_AFTER_MILLIS);
    }

    /** There was no message to go on with, or to begin with. */
    public void endTrial(long now) {
        stalledSince = trial.equals(KeyTrial.NONE) ? stalledSince : now;
        trial = KeyTrial.NONE;
    }

    /** The release that is due, if any: one that an operator asked an earlier owner for, or {@code release-after}'s. */
    public Batch.@Nullable Purpose dueRelease() {
        if (state.heldMillis() >= GuardState.RELEASE_ASKED) {
            return Batch.Purpose.OPERATOR_RELEASE;
        }
        boolean due = state.heldMillis() >= context.settings().releaseAfter().toMillis() && !state.released();
        return due ? Batch.Purpose.TIMED_RELEASE : null;
    }

    public void restartReleaseClock() {
        state = state.withHeldMillis(0);
    }

    /** For how long the message has waited under the transient rule. A delay counts if another message succeeded in it. */
    long transientMillis(Message message) {
        InboxRow row = message.row;
        long failedAt =
                row.failure() == null ? Long.MAX_VALUE : row.failure().at().toEpochMilli();
        boolean counts = row.attempts().transientRetries() > 0
                && !row.attempts().standing().isDoubted()
                && (threshold == 0 || message.isReplay() || lastSuccessAt >= failedAt);
        return row.attempts().transientMillis() + (counts ? Math.max(0, row.dueAt() - failedAt) : 0);
    }

    int freshSuccesses() {
        return freshSuccesses;
    }

    Evidence evidence() {
        return evidence;
    }

    /** While keys fail and nothing succeeds, the allowance is kept for a {@link KeyTrial}. */
    int allowance(Evidence account, boolean justSucceeded) {
        boolean kept = account.keysFail() && !justSucceeded && context.now() - lastSuccessAt > RECENT_MILLIS;
        return kept ? 0 : account.allowance(false);
    }

    /** Whether the message behind the last dead letter has yet to show if its key goes on failing. */
    boolean awaitsFollower() {
        return condemnedKeys.contains(lastCondemnedKey) && rows.hasUntriedHead(lastCondemnedKey);
    }

    /** Parallel calls are reviewed one by one, so the pace must count the dead letters of earlier reviews too. */
    int unansweredInParallel() {
        return context.settings().parallelism() == 1
                ? 0
                : (int) condemnedKeys.stream().filter(rows::hasUntriedHead).count();
    }

    boolean followsDeadLetter(Message message) {
        return !condemnedKeys.isEmpty() && !message.isReplay() && condemnedKeys.contains(message.key());
    }

    boolean suspendsAt(int streak) {
        return threshold > 0 && streak >= threshold;
    }

    /** Whether the guard has a say in the failure. A replay that fails is a dead letter already. */
    boolean doubts(Message message, Verdict.Failed failed) {
        return threshold > 0 && Verdict.isDoubtful(failed) && !message.isReplay();
    }

    /**
     * Whether the failure lengthens the streak. A message joins once. One that has only ever failed transiently has a
     * second turn when it fails in another way, as a long wait for a partial outage may run into a bad deploy.
     */
    boolean joins(Message message, Verdict.Failed failed) {
        Attempts attempts = message.row.attempts();
        boolean secondTurn = attempts.retries() == 0
                && !attempts.standing().isDoubted()
                && !failed.cause().isTransientRule();
        return doubts(message, failed)
                && !isSuspended()
                && (!attempts.counted() || secondTurn)
                && message.row.seq() > state.mark();
    }
}
