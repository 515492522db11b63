package io.messagingfailure.rules;

import java.util.function.Predicate;

/**
 * The rules of one handler, or of all. An exception matches a rule if it or any of its causes does.
 *
 * <p>Every method throws {@link IllegalStateException} once the application has started, and
 * {@link IllegalArgumentException} if it contradicts an earlier call.
 */
public interface FailureRules {

    /**
     * Declares that {@code type} and its subclasses say nothing about the message, as in an outage. Such a failure
     * spends no retry, writes no dead letter and moves no offset; the handler does what {@code on-bypass} says.
     */
    FailureRules bypassFor(Class<? extends Throwable> type);

    /** As {@link #bypassFor}, for exceptions that {@code condition} accepts. Several conditions combine with OR. */
    FailureRules bypassWhen(Predicate<? super Throwable> condition);

    /** Begins the rule for {@code type} and its subclasses. */
    RuleBuilder on(Class<? extends Throwable> type);

    /**
     * Changes how a failure without a rule of yours is isolated: the whole batch runs {@code attempts} times in all,
     * and then each message by itself. It repeats outside effects less often than bisecting, the default.
     */
    FailureRules probeIndividuallyAfter(int attempts);
}
