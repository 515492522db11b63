package io.messagingfailure.internal.batch;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Attempts.Standing;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.rules.Decision;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What has been found out about a message. It takes effect only when a settlement commits it. */
public sealed interface Verdict {

    Verdict HANDLED = new Done(LaneListener.Count.HANDLED);
    Verdict DUPLICATE = new Done(LaneListener.Count.DUPLICATE);
    Verdict SKIPPED = new Done(LaneListener.Count.SKIPPED);
    Verdict DISCARDED = new Done(LaneListener.Count.DISCARDED);
    Verdict WAIT = new Wait();
    Verdict OVERTAKEN = new Untried(true);
    Verdict WITHDRAWN = new Untried(false);

    /** A verdict with its message. */
    record On(Message message, Verdict verdict) {}

    /** Nothing of the message remains. */
    record Done(LaneListener.Count count) implements Verdict {}

    /** It goes to the inbox, or stays there, as it is. */
    record Wait() implements Verdict {}

    /** It is a replay that must not run, since it is overtaken or its run has been stopped. It stays a dead letter. */
    record Untried(boolean overtaken) implements Verdict {}

    /**
     * It failed. The outage guard turns this into one of the other verdicts before it is settled.
     *
     * @param traced gives {@code failure} with its stack trace, which is costly to store
     * @param decision what its rule says comes next
     * @param alone whether only a call of its own could show that it fails, so that it must retry alone
     * @param failures the attempts that this stands for, which includes retries in place
     */
    record Failed(
            Failure failure, Supplier<Failure> traced, Decision decision, Cause cause, boolean alone, int failures)
            implements Verdict {}

    /** It waits in the inbox for a retry that its rule has scheduled. */
    record Retry(long dueAt, Attempts attempts, Failure failure) implements Verdict {}

    /** It waits in the inbox, and has spent no retry. */
    record Excused(long dueAt, Attempts attempts, @Nullable Failure failure) implements Verdict {}

    /** It has failed for good. */
    record Condemned(Attempts attempts, Failure failure) implements Verdict {}

    /** What is known of why a message failed. */
    enum Cause {
        /** The handler or a rule says that the message itself is at fault. */
        POISON,
        /** It may be the message, or an outage. */
        UNCLASSIFIED,
        /** The transient rule matched. */
        TRANSIENT,
        /** The transient rule matched, and the exception says how long to wait. */
        THROTTLED,
        /** The transient rule would match, but a rule of the user's came first. */
        TRANSIENT_UNDER_OWN_RULE;

        public boolean isTransientRule() {
            return this == TRANSIENT || this == THROTTLED;
        }
    }

    /** Makes a message's last failure its final one. Attempts that an outage excused count as one. */
    static Verdict givenUp(Attempts attempts, Failure last) {
        return new Condemned(
                attempts.afterFailure(attempts.failures() == 0 ? 1 : 0, false, false, Standing.NONE), last);
    }

    /** The standing of the message's row after this verdict. */
    static Standing standingAfter(Verdict verdict, Standing before) {
        if (verdict instanceof Retry retry) {
            return retry.attempts().standing();
        } else if (verdict instanceof Excused excused) {
            return excused.attempts().standing();
        }
        return verdict instanceof Wait ? before : Standing.NONE;
    }

    /** Whether it is a failure that an outage might explain. */
    static boolean isDoubtful(Verdict verdict) {
        return verdict instanceof Failed failed && failed.cause() != Cause.POISON;
    }

    /** Whether it ends the message, whatever later calls may show. */
    static boolean isCertain(Verdict verdict) {
        return isFinal(verdict) || (verdict instanceof Failed && !isDoubtful(verdict));
    }

    /** Whether the lane is done with the message. */
    static boolean isFinal(Verdict verdict) {
        return verdict instanceof Done || verdict instanceof Condemned || verdict instanceof Untried;
    }
}
