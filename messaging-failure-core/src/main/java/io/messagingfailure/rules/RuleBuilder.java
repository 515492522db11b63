package io.messagingfailure.rules;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/**
 * The steps of one rule, in this order and each at most once: {@link #retry}, {@link #scheduleRetry}, and an end. A
 * rule that has retries and no end dead-letters. Steps out of order throw {@link IllegalArgumentException}.
 */
public final class RuleBuilder {

    private enum Step {
        NONE,
        RETRY,
        SCHEDULE_RETRY,
        END
    }

    private final Class<? extends Throwable> type;
    private final Runnable checkOpen;
    private Step last = Step.NONE;
    private List<Duration> inPlace = List.of();
    private List<Duration> scheduled = List.of();
    private Decision end = Decision.DEAD_LETTER;

    RuleBuilder(Class<? extends Throwable> type, Runnable checkOpen) {
        this.type = type;
        this.checkOpen = checkOpen;
    }

    /** Runs the whole batch again after each delay. The lane waits meanwhile, so keep the delays short. */
    public RuleBuilder retry(Duration... delays) {
        List<Duration> checked = checked(delays);
        advanceTo(Step.RETRY);
        inPlace = checked;
        return this;
    }

    /** Isolates the message and runs it again from the inbox after each delay. Only its own key waits. */
    public RuleBuilder scheduleRetry(Duration... delays) {
        List<Duration> checked = checked(delays);
        advanceTo(Step.SCHEDULE_RETRY);
        scheduled = checked;
        return this;
    }

    /** Isolates the message and dead-letters it. With no retries before it, the outage guard does not interfere. */
    public void deadLetter() {
        advanceTo(Step.END);
    }

    /** Isolates the message and drops it. With no retries before it, the outage guard does not interfere. */
    public void discard() {
        advanceTo(Step.END);
        end = Decision.DISCARD;
    }

    /** Finds the message that fails and dead-letters it with no retries. It is the rule's only step. */
    public void isolateBatchMembers() {
        if (last != Step.NONE) {
            throw new IllegalArgumentException("The rule for " + type.getName()
                    + " isolates without retries, so it can have no other step; end it with deadLetter instead");
        }
        deadLetter();
    }

    Plan plan() {
        if (last == Step.NONE) {
            throw new IllegalArgumentException("The rule for " + type.getName()
                    + " has no step; add retry, scheduleRetry, deadLetter, discard or isolateBatchMembers");
        }
        return new Plan.Steps(inPlace, scheduled, end);
    }

    private void advanceTo(Step step) {
        checkOpen.run();
        if (step.compareTo(last) <= 0) {
            throw new IllegalArgumentException("The steps of the rule for " + type.getName()
                    + " must come in the order retry, scheduleRetry, end, and each at most once");
        }
        last = step;
    }

    private List<Duration> checked(Duration[] delays) {
        if (delays.length == 0 || !Arrays.stream(delays).allMatch(Backoff::isInRange)) {
            throw new IllegalArgumentException("A retry in the rule for " + type.getName()
                    + " needs at least one delay, each between 0ms and " + Backoff.LONGEST.toDays() + "d");
        }
        return List.of(delays);
    }
}
