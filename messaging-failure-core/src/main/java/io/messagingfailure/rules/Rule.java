package io.messagingfailure.rules;

import io.messagingfailure.ApplyItemException;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Function;

/** The rule that an exception matched. Its {@link #toString()} says where it comes from and what it does. */
public final class Rule {

    /** The levels of rules, in order of precedence. */
    public enum Kind {
        /** {@link FailureRules#bypassFor} or {@link FailureRules#bypassWhen}. */
        BYPASS,
        /** The built-in rule for an {@link ApplyItemException}. */
        NAMED_ITEMS,
        /** A rule of one handler. */
        HANDLER,
        /** A rule for all handlers. */
        GLOBAL,
        /** The built-in rule for connection failures and the like, and for what the user has added to it. */
        TRANSIENT,
        /** The built-in rule for everything else. */
        DEFAULT
    }

    private final Kind kind;
    private final String subject;
    private final Plan plan;
    private final Throwable matched;
    private final Function<Instant, Duration> leastDelay;

    Rule(Kind kind, String subject, Plan plan, Throwable matched, Function<Instant, Duration> leastDelay) {
        this.kind = kind;
        this.subject = subject;
        this.plan = plan;
        this.matched = matched;
        this.leastDelay = leastDelay;
    }

    /** The rule's level. */
    public Kind kind() {
        return kind;
    }

    /** The exception, or the cause of it, that matched. */
    public Throwable matched() {
        return matched;
    }

    /** What comes after {@code retries}. It is a pure function. */
    public Decision decide(Retries retries) {
        return plan.decide(retries);
    }

    /**
     * How long the exception asks a scheduled retry to wait from {@code now}, by a {@code Retry-After} header or by
     * {@link FailureRules#retryAfter}. It is zero if it asks nothing.
     */
    public Duration leastDelay(Instant now) {
        return leastDelay.apply(now);
    }

    /** Whether the user has declared this failure to be the message's own, so that the outage guard ignores it. */
    public boolean isTrusted() {
        Decision first = decide(Retries.NONE);
        return kind.compareTo(Kind.TRANSIENT) < 0
                && (first instanceof Decision.DeadLetter || first instanceof Decision.Discard);
    }

    @Override
    public String toString() {
        return subject + ": " + plan.describe();
    }
}
