package io.messagingfailure.internal.failure;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.KeyOrder;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Attempts.Standing;
import io.messagingfailure.internal.port.GuardState;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.rules.Decision;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The outage guard's last word on the verdicts of one settlement, and its state once that has committed. It first
 * takes in every success and failure, and then decides what each failure comes to.
 */
public final class Review {

    /** A transient failure that waits longer than this is probed meanwhile, so that work resumes soon after its end. */
    private static final long LONG_WAIT_MILLIS = 20_000;

    /** One fresh probe that succeeds may have met a gap in an outage. So many say that what fails is poison. */
    private static final int FRESH_SUCCESSES = 3;

    /** Stack traces are costly to store, so a first retry that comes this soon goes without. */
    private static final long QUICK_RETRY_MILLIS = 2_000;

    final Evidence evidence;
    final List<Long> condemnedKeys = new ArrayList<>();
    final Set<Long> followedKeys = new HashSet<>();
    KeyTrial trial;
    boolean succeeded;
    int freshSuccesses;

    /** Whether a message that had failed has succeeded, or found a rule, when the guard tried it. */
    boolean recovered;

    Verdict.@Nullable Failed lastFailure;

    private final OutageGuard guard;
    private final FailedRows rows;
    private final Batch.Purpose purpose;
    private final long now;
    private final List<Verdict.On> verdicts;
    private final KeyOrder waitingKeys = new KeyOrder();
    private GuardState state;
    private boolean released;

    /** The dead letters whose key's next message has not been tried, or -1 until they are counted. */
    private int paced = -1;

    Review(OutageGuard guard, FailedRows rows, List<Verdict.On> settled, Batch.Purpose purpose, long now) {
        this.guard = guard;
        this.rows = rows;
        this.purpose = purpose;
        this.now = now;
        evidence = new Evidence(guard.evidence());
        trial = guard.trial();
        freshSuccesses = guard.freshSuccesses();
        state = guard.state();
        takeIn(settled);
        verdicts = new ArrayList<>(settled);
        int doubted = rows.doubted();
        int held = rows.count(Standing.HELD);
        for (int i = 0; i < settled.size(); i++) {
            Message message = settled.get(i).message();
            Verdict verdict = settled.get(i).verdict();
            if (verdict instanceof Verdict.Failed failed) {
                verdict = decide(message, failed);
                verdicts.set(i, new Verdict.On(message, verdict));
            }
            Standing before = message.row.attempts().standing();
            Standing after = Verdict.standingAfter(verdict, before);
            doubted += (after.isDoubted() ? 1 : 0) - (before.isDoubted() ? 1 : 0);
            held += (after == Standing.HELD ? 1 : 0) - (before == Standing.HELD ? 1 : 0);
        }
        if (purpose == Batch.Purpose.KEY_TRIAL && !verdicts.isEmpty()) {
            advanceTrial(verdicts.get(0));
        }
        evidence.close(doubted, held);
        released |= state.released() && !succeeded;
        state = new GuardState(state.mark(), state.streak(), state.heldMillis(), released, evidence.stored());
    }

    /** In the order of the settlement. None of them is {@link Verdict.Failed}. */
    public List<Verdict.On> verdicts() {
        return verdicts;
    }

    public GuardState state() {
        return state;
    }

    private void takeIn(List<Verdict.On> settled) {
        InboxRow newest = null;
        int joining = 0;
        for (Verdict.On on : settled) {
            Message message = on.message();
            if (Verdict.HANDLED.equals(on.verdict())) {
                takeInSuccess(message);
                newest = !message.isReplay() && (newest == null || message.row.seq() > newest.seq())
                        ? message.row
                        : newest;
            } else if (on.verdict() instanceof Verdict.Wait && purpose != Batch.Purpose.PARK) {
                waitingKeys.blockBehind(message);
            } else if (on.verdict() instanceof Verdict.Failed failed && guard.doubts(message, failed)) {
                lastFailure = failed;
                joining += guard.joins(message, failed) ? 1 : 0;
                if (!failed.cause().isTransientRule()
                        && !message.row.attempts().standing().isDoubted()
                        && !isEarly(message)) {
                    evidence.failed();
                    takeInFollower(message, true);
                }
            } else if (on.verdict() instanceof Verdict.Failed
                    && purpose == Batch.Purpose.PROBE
                    && !message.isReplay()) {
                // A new rule, or a guard that is off now, ends a message that was waiting. It may end the others too.
                recovered = true;
            }
        }
        if (newest != null) {
            moveMark(newest);
        }
        state = state.withStreak(state.mark(), succeeded || recovered ? 0 : state.streak() + joining);
    }

    /**
     * Only the end of a suspension raises the mark. If the newest message had failed before, that was an outage, so what
     * came after it is presumed healthy again, the mark moves down to it, and release-after starts again.
     */
    private void moveMark(InboxRow newest) {
        boolean raises = guard.isSuspended() && newest.seq() > state.mark();
        if (newest.attempts().failed() && (raises || newest.seq() <= state.mark())) {
            state = state.withHeldMillis(0);
        } else if (!raises || (purpose == Batch.Purpose.FRESH_PROBE && ++freshSuccesses < FRESH_SUCCESSES)) {
            return;
        }
        freshSuccesses = 0;
        state = state.withStreak(newest.seq(), 0);
    }

    private void takeInSuccess(Message message) {
        Attempts attempts = message.row.attempts();
        boolean followed = takeInFollower(message, false);
        recovered |= attempts.failed() && purpose != Batch.Purpose.WORK;
        boolean nothingFails = (followed || (!succeeded && !guard.awaitsFollower())) && rows.doubted() == 0;
        if (recovered || attempts.standing() == Standing.HELD || nothingFails) {
            evidence.keysRecovered();
        }
        freshSuccesses = attempts.failed() ? 0 : freshSuccesses;
        evidence.succeeded();
        succeeded = true;
    }

    private boolean takeInFollower(Message message, boolean failed) {
        boolean follows = guard.followsDeadLetter(message) && followedKeys.add(requireNonNull(message.key()));
        if (follows) {
            evidence.followed(failed);
        }
        return follows;
    }

    /** An attempt before its time is the guard's or an operator's, and costs the message nothing. */
    private boolean isEarly(Message message) {
        return message.row.attempts().failed() && now < message.row.dueAt();
    }

    private Verdict decide(Message message, Verdict.Failed failed) {
        boolean unclassified = failed.cause() == Verdict.Cause.UNCLASSIFIED;
        if (!Verdict.isDoubtful(failed)) {
            return end(message, failed);
        } else if (purpose == Batch.Purpose.OPERATOR_RELEASE
                || (purpose == Batch.Purpose.TIMED_RELEASE && unclassified)) {
            released |= purpose == Batch.Purpose.TIMED_RELEASE;
            return end(message, failed);
        } else if (purpose == Batch.Purpose.KEY_TRIAL
                && unclassified
                && trial.mayCondemn()
                && evidence.allowance(true) > 0) {
            evidence.spend(1, true);
            trial = new KeyTrial(message.key(), trial.cost() + 1, 0);
            return end(message, failed);
        } else if (isEarly(message)) {
            // An operator who has asked for the attempt wants to see how it ended.
            return purpose == Batch.Purpose.OPERATOR_RETRY
                    ? new Verdict.Excused(
                            message.row.dueAt(),
                            message.row.attempts(),
                            failed.traced().get())
                    : Verdict.WAIT;
        } else if (guard.suspendsAt(state.streak())) {
            boolean held = message.row.attempts().standing() == Standing.HELD;
            return excuse(
                    message,
                    failed,
                    failed.cause().isTransientRule() ? Standing.TRANSIENT : held ? Standing.HELD : Standing.DOUBTED);
        } else if (failed.decision() instanceof Decision.ScheduleRetry retry) {
            return retry(message, failed, retry.delay().toMillis());
        } else if (!guard.doubts(message, failed) || failed.cause().isTransientRule() || pay(message)) {
            return end(message, failed);
        }
        return excuse(message, failed, Standing.HELD);
    }

    /** Takes a dead letter from the allowance, if there is one. */
    private boolean pay(Message message) {
        paced = paced < 0 ? guard.unansweredInParallel() : paced;
        boolean spared = evidence.failsTooOften() && message.row.seq() <= state.mark();
        if (spared
                || guard.allowance(evidence, succeeded) == 0
                || ((rows.hasFollower(message) || waitingKeys.blocks(message)) && paced++ >= evidence.pace())) {
            return false;
        }
        evidence.spend(1, false);
        if (message.key() != null) {
            condemnedKeys.add(message.key());
        }
        return true;
    }

    private Verdict retry(Message message, Verdict.Failed failed, long delay) {
        boolean quick = delay <= QUICK_RETRY_MILLIS && !message.row.attempts().failed();
        Failure failure = quick ? failed.failure() : failed.traced().get();
        if (!failed.cause().isTransientRule()) {
            Attempts attempts = attempts(message, failed, Standing.DOUBTED).withRetry();
            return new Verdict.Retry(now + delay, attempts, failure);
        }
        boolean probed = failed.cause() == Verdict.Cause.TRANSIENT && delay > LONG_WAIT_MILLIS;
        Attempts attempts = attempts(message, failed, probed ? Standing.PROBED : Standing.TRANSIENT);
        return new Verdict.Retry(now + delay, attempts.withTransientRetry(guard.transientMillis(message)), failure);
    }

    /** The attempt does not count. A message that a suspension excuses keeps its turn in the streak. */
    private Verdict excuse(Message message, Verdict.Failed failed, Standing standing) {
        boolean joined = standing == Standing.HELD && guard.joins(message, failed);
        Standing kept = guard.doubts(message, failed) ? standing : Standing.NONE;
        // A probe runs alone by choice. Were it marked as such, it would slow the recovery down.
        Attempts attempts =
                message.row.attempts().afterFailure(0, failed.alone() && purpose == Batch.Purpose.WORK, joined, kept);
        return new Verdict.Excused(
                message.row.dueAt(), attempts, failed.traced().get());
    }

    /** A message that still had retries is kept as a dead letter, even if its rule would discard it after those. */
    private Verdict end(Message message, Verdict.Failed failed) {
        return failed.decision() instanceof Decision.Discard
                ? Verdict.DISCARDED
                : new Verdict.Condemned(
                        attempts(message, failed, Standing.NONE),
                        failed.traced().get());
    }

    private Attempts attempts(Message message, Verdict.Failed failed, Standing standing) {
        return message.row
                .attempts()
                .afterFailure(
                        failed.failures(),
                        failed.alone(),
                        guard.joins(message, failed),
                        guard.doubts(message, failed) ? standing : Standing.NONE);
    }

    private void advanceTrial(Verdict.On on) {
        boolean more = rows.hasFollower(on.message());
        if (Verdict.HANDLED.equals(on.verdict()) && trial.cost() > 0) {
            boolean proven = !more || trial.successes() + 1 >= evidence.price();
            evidence.spend(proven ? -trial.cost() : 0, true);
            trial = proven ? KeyTrial.REFUNDED : new KeyTrial(trial.key(), trial.cost(), trial.successes() + 1);
        } else if (more
                && (on.verdict() instanceof Verdict.Condemned || on.verdict() instanceof Verdict.Done)
                && !succeeded) {
            trial = new KeyTrial(on.message().key(), trial.cost(), 0);
        } else {
            trial = KeyTrial.NONE;
        }
    }
}
