package io.messagingfailure.internal.lane;

import static java.time.Duration.ofMinutes;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.port.GuardState;
import java.util.Collection;
import java.util.List;

/**
 * Tells an outage from poison when nobody has classified the failure. Messages that fail with no success after them
 * form a streak, which each joins only once, and a long streak suspends the lane until {@link Probing} finds a success.
 * What waited before that success is then taken for poison: it is below the mark, and its failures join no streak.
 */
final class OutageGuard {

    private static final long IDLE_MILLIS = ofMinutes(15).toMillis();

    private final int threshold;
    private GuardState state = GuardState.INITIAL;
    private String cause = "";
    private long lastTick;
    private long lastActive;

    OutageGuard(LaneSettings settings) {
        this.threshold = settings.guardThreshold();
    }

    GuardState state() {
        return state;
    }

    long mark() {
        return state.mark();
    }

    int streak() {
        return state.streak();
    }

    boolean suspendsAt(int streak) {
        return threshold > 0 && streak >= threshold;
    }

    boolean isSuspended() {
        return suspendsAt(state.streak());
    }

    /**
     * Whether the message's verdict lengthens the streak. One that has only ever failed transiently has a second turn
     * when it fails in another way, as a long wait for a partial outage may run into a bad deploy.
     */
    boolean joins(Message message) {
        return message.verdict instanceof Verdict.Failed failed
                && !failed.trusted()
                && threshold > 0
                && !isSuspended()
                && !message.isReplay()
                && (!message.attempts.counted() || (message.attempts.retries() == 0 && !failed.underTransientRule()))
                && message.seq > state.mark();
    }

    /**
     * The state after a call has succeeded. Only the end of a suspension raises the mark, so rows that merely wait
     * behind a key keep their protection. If the call's newest message had failed before, that was an outage, so what
     * came after it is presumed healthy again and the mark moves down to it.
     */
    GuardState afterSuccess(Collection<Message> handled) {
        Message newest = null;
        for (Message message : handled) {
            if (!message.isReplay() && (newest == null || message.seq > newest.seq)) {
                newest = message;
            }
        }
        long mark = state.mark();
        if (newest != null && (newest.seq > mark ? isSuspended() : newest.attempts.failed())) {
            mark = newest.seq;
        }
        return new GuardState(mark, 0, 0);
    }

    /** The state after a batch has ended with these messages, none of them followed by a success. */
    GuardState afterFailures(List<Message> messages) {
        int joining = (int) messages.stream().filter(this::joins).count();
        return joining == 0 ? state : new GuardState(state.mark(), state.streak() + joining, 0);
    }

    void excusing(Failure failure) {
        cause = ": " + failure.rootCauseType() + (failure.frame().isEmpty() ? "" : " in " + failure.frame());
    }

    /** What the last excused failure was, for the end of a sentence. */
    String cause() {
        return cause;
    }

    void committed(GuardState newState) {
        state = newState;
    }

    /** Takes on the state of a partition that the lane has claimed, erring towards an outage. */
    void adopt(GuardState claimed, boolean firstPartition, boolean hasRows, boolean laneHadRows) {
        if (firstPartition) {
            state = claimed;
            return;
        }
        long mark = !hasRows ? state.mark() : laneHadRows ? Math.min(state.mark(), claimed.mark()) : claimed.mark();
        state = new GuardState(
                mark,
                Math.max(state.streak(), claimed.streak()),
                Math.max(state.suspendedMillis(), claimed.suspendedMillis()));
    }

    /** Whether a position that holds {@code stored} must be written, even if nothing else about it changes. */
    static boolean mustStore(GuardState current, GuardState stored, boolean hasRows) {
        return current.streak() != stored.streak()
                || current.suspendedMillis() != stored.suspendedMillis()
                || (hasRows && current.mark() != stored.mark());
    }

    /** Lets time pass, and returns whether so much of it was idle that the streak is cleared. */
    boolean tick(long now, boolean working, boolean paused) {
        if (isSuspended() && !paused && lastTick != 0) {
            state = new GuardState(state.mark(), state.streak(), state.suspendedMillis() + Math.max(0, now - lastTick));
        }
        if (working || paused || isSuspended() || lastTick == 0) {
            lastActive = now;
        }
        lastTick = now;
        if (state.streak() > 0 && now - lastActive >= IDLE_MILLIS) {
            clearStreak();
            return true;
        }
        return false;
    }

    void clearStreak() {
        state = new GuardState(state.mark(), 0, 0);
    }

    void restartReleaseClock() {
        state = new GuardState(state.mark(), state.streak(), 0);
    }
}
