package io.messagingfailure.rules;

import java.time.Duration;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The rules of one handler, or of all. An exception matches a rule if it or any of its causes does.
 *
 * <p>The chain of causes is followed up to 64 deep, and suppressed exceptions do not count. Within a level, a match whose
 * type is a supertype of another match is dropped, and the outermost of the rest wins. So a rule on
 * {@code RuntimeException} loses to one on a wrapped {@code NumberFormatException}, but beats one on a wrapped
 * {@code IOException}.
 *
 * <p>Retries in place are counted for each message and rule. A message has one count of scheduled retries for all rules but
 * the transient one.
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

    /**
     * Adds {@code type} and its subclasses to the transient rule. Such a failure is retried for
     * {@code transient-retry-for}, while messages with other keys go on. It competes with the rules of {@link #on} as
     * one of them would.
     */
    FailureRules transientFor(Class<? extends Throwable> type);

    /**
     * As {@link #transientFor}, for exceptions that {@code condition} accepts. Several conditions combine with OR, and
     * come before the types of their level.
     */
    FailureRules transientWhen(Predicate<? super Throwable> condition);

    /**
     * Has a scheduled retry after {@code type} wait at least as long as {@code delay} says, under any rule. That
     * replaces a {@code Retry-After} header, and {@code backoff.max} does not limit it. A function that returns null or
     * throws has no say. Several lanes may call it at once. The functions of the handler come first, then the outermost
     * cause, then the nearest type.
     */
    <T extends Throwable> FailureRules retryAfter(Class<T> type, Function<? super T, @Nullable Duration> delay);

    /** Begins the rule for {@code type} and its subclasses. */
    RuleBuilder on(Class<? extends Throwable> type);

    /**
     * Changes how a failure without a rule of yours is isolated: the whole batch runs {@code attempts} times in all,
     * and then each message by itself. It repeats outside effects less often than bisecting, the default.
     */
    FailureRules probeIndividuallyAfter(int attempts);
}
