package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.rules.Decision;
import org.jspecify.annotations.Nullable;

/** What a batch has found out about a message. It takes effect only when a settlement commits it. */
sealed interface Verdict {

    Verdict HANDLED = new Done(LaneListener.Count.HANDLED);
    Verdict DUPLICATE = new Done(LaneListener.Count.DUPLICATE);
    Verdict SKIPPED = new Done(LaneListener.Count.SKIPPED);
    Verdict DISCARDED = new Done(LaneListener.Count.DISCARDED);
    Verdict WAIT = new Wait();
    Verdict OVERTAKEN = new Overtaken();

    /** Nothing of the message remains. */
    record Done(LaneListener.Count count) implements Verdict {}

    /** It goes to the inbox, or stays there, untried. */
    record Wait() implements Verdict {}

    /** It is a replay that must not run, and stays a dead letter. */
    record Overtaken() implements Verdict {}

    /**
     * It failed, and {@code decision} applies unless the outage guard excuses it.
     *
     * @param trusted whether the failure is known to be the message's own, which the guard never excuses
     * @param alone whether only a call of its own could show that, so that it must retry alone
     * @param failures the attempts that this stands for, which includes the repeats of its batch
     */
    record Failed(
            Diagnosis diagnosis,
            Decision decision,
            boolean trusted,
            boolean alone,
            int failures,
            boolean underTransientRule,
            boolean isTransient)
            implements Verdict {

        static Failed poison(Diagnosis diagnosis) {
            return new Failed(diagnosis, Decision.DEAD_LETTER, true, false, 1, false, false);
        }
    }

    /** Whether an outage might explain it. */
    static boolean isDoubtful(@Nullable Verdict verdict) {
        return verdict instanceof Failed failed && !failed.trusted();
    }

    /** Whether later messages of the key must not run in this batch. */
    static boolean holdsKey(Verdict verdict, boolean holdKey) {
        return verdict instanceof Failed failed
                ? !failed.trusted() || (holdKey && failed.decision() instanceof Decision.DeadLetter)
                : verdict instanceof Wait || (holdKey && verdict instanceof Overtaken);
    }
}
