package io.messagingfailure.internal.lane;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.InvalidItemException;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.rules.Decision;
import io.messagingfailure.rules.FailureRuleRegistry;
import io.messagingfailure.rules.Retries;
import io.messagingfailure.rules.Rule;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Turns failures into verdicts by the rules. It changes nothing in the store. */
final class Judge {

    private static final Log log = LogFactory.getLog(Lane.class);

    /** The most that is added to a scheduled delay, as a share of it. */
    private static final double JITTER = 0.1;

    private final LaneContext context;

    Judge(LaneContext context) {
        this.context = context;
    }

    /**
     * The rule for a failure of {@code messages} messages.
     *
     * @throws Bypassed if it is a bypass
     */
    Rule ruleFor(Throwable failure, int messages) {
        Rule rule = context.match(failure);
        if (rule.kind() == Rule.Kind.BYPASS) {
            throw new Bypassed(rule, messages);
        }
        return rule;
    }

    /**
     * Acts on a call whose transaction lost its connection. What the handler made of that, and what the user's rules
     * say of database errors, does not count: if the database is back already, a built-in rule applies.
     */
    void connectionLost(Batch batch, Call call, Throwable failure) {
        opaque(
                batch,
                call,
                failure,
                context.rules().matchAfterLostConnection(context.settings().handler(), failure));
    }

    /** Acts on a failure that names nothing: repeats the call, narrows it, or blames its one message. */
    void opaque(Batch batch, Call call, Throwable failure, Rule rule) {
        if (isTransient(failure, rule) && !context.store().isReachable()) {
            throw new StoreException("The database cannot be reached", failure);
        }
        List<Message> messages = call.messages();
        String name = rule.toString();
        if (log.isDebugEnabled()) {
            log.debug(context.subject() + " failed with " + messages.size() + " messages; " + name, failure);
        }
        int repeats = messages.stream()
                .mapToInt(message -> message.repeats(name))
                .min()
                .orElseThrow();
        int scheduled = messages.stream()
                .mapToInt(message -> message.attempts.retries())
                .min()
                .orElseThrow();
        if (rule.decide(new Retries(repeats, scheduled, 0)) instanceof Decision.Retry retry
                && batch.purpose == Batch.Purpose.WORK) {
            messages.forEach(message -> message.repeat(name));
            repeat(batch, retry, messages.size());
        } else if (messages.size() > 1) {
            boolean builtIn = rule.kind().compareTo(Rule.Kind.TRANSIENT) >= 0;
            batch.isolation.failed(
                    messages.size(),
                    builtIn
                            ? context.rules()
                                    .attemptsBeforeProbing(context.settings().handler())
                            : 0);
        } else {
            Message culprit = messages.get(0);
            culprit.verdict = byRule(culprit, failure, describe(failure), rule, true, jitter());
            batch.isolation.failedAlone();
        }
    }

    /**
     * Gives each named item its verdict. One whose rule asks for a retry in place gets none, and so runs again.
     */
    void named(Batch batch, NamedItems named) {
        var described = new IdentityHashMap<Throwable, Diagnosis>();
        Decision.Retry repeat = null;
        int repeated = 0;
        // Items that failed in one call stay together, so that they can share their retry too.
        double jitter = jitter();
        for (Message message : named.poison()) {
            message.verdict = Verdict.Failed.poison(described.computeIfAbsent(named.cause(), this::describe));
        }
        for (Map.Entry<Message, Throwable> item : named.failures().entrySet()) {
            Message message = item.getKey();
            Rule rule = ruleFor(item.getValue(), 1);
            if (item.getValue() instanceof InvalidItemException invalid && rule.kind() == Rule.Kind.DEFAULT) {
                message.verdict = poison(requireNonNull(invalid.getCause()));
            } else if (rule.decide(retries(message, message.repeats(rule.toString()))) instanceof Decision.Retry retry
                    && batch.purpose == Batch.Purpose.WORK) {
                repeat = repeat == null || retry.delay().compareTo(repeat.delay()) > 0 ? retry : repeat;
                repeated++;
                message.repeat(rule.toString());
            } else {
                Diagnosis diagnosis = described.computeIfAbsent(
                        item.getValue(),
                        cause -> new Diagnosis(cause, context.clock().instant()));
                message.verdict = byRule(message, item.getValue(), diagnosis, rule, false, jitter);
            }
        }
        if (repeat != null) {
            repeat(batch, repeat, repeated);
        }
        batch.isolation.failedByName();
    }

    /**
     * By default a record that cannot be decoded gets no retries, unless the application's own deserializer failed.
     * That may need a schema registry for this record, although it decodes the others from its cache. Retries in place
     * are for the handler, so a rule's are passed over.
     *
     * @throws Bypassed if the failure is bypassed
     */
    Verdict undecodable(Message message, Decoded.Undecodable undecodable) {
        Throwable cause = undecodable.cause();
        Rule rule = ruleFor(cause, 1);
        Diagnosis diagnosis = describe(cause);
        if (rule.kind() == Rule.Kind.DEFAULT && !undecodable.ownDeserializer()) {
            return new Verdict.Failed(diagnosis, Decision.DEAD_LETTER, false, false, 1, false, false);
        }
        return byRule(message, cause, diagnosis, rule, false, jitter());
    }

    Verdict poison(Throwable reason) {
        return Verdict.Failed.poison(describe(reason));
    }

    private void repeat(Batch batch, Decision.Retry retry, int messages) {
        batch.notBefore = context.now() + retry.delay().toMillis();
        context.listener().counted(LaneListener.Count.RETRIED, messages);
    }

    /** A factor for delays, so that what failed at one moment does not all come back at one moment. */
    private double jitter() {
        return 1 + JITTER * context.random().nextDouble();
    }

    private Verdict byRule(
            Message message, Throwable cause, Diagnosis diagnosis, Rule rule, boolean alone, double jitter) {
        Decision decision = rule.decide(retries(message, Integer.MAX_VALUE));
        if (decision instanceof Decision.ScheduleRetry planned) {
            long millis = Math.max(
                    planned.delay().toMillis(),
                    rule.leastDelay(context.clock().instant()).toMillis());
            decision = new Decision.ScheduleRetry(Duration.ofMillis((long) (millis * jitter)));
        }
        return new Verdict.Failed(
                diagnosis,
                decision,
                rule.isTrusted(),
                alone,
                1 + message.repeats(rule.toString()),
                rule.kind() == Rule.Kind.TRANSIENT,
                isTransient(cause, rule));
    }

    private static boolean isTransient(Throwable failure, Rule rule) {
        return switch (rule.kind()) {
            case TRANSIENT -> true;
            case DEFAULT -> false;
            default -> FailureRuleRegistry.isTransient(failure);
        };
    }

    private static Retries retries(Message message, int inPlace) {
        Attempts attempts = message.attempts;
        return new Retries(
                inPlace,
                attempts.retries(),
                attempts.transientRetries(),
                Duration.ofMillis(attempts.transientMillis()));
    }

    private Diagnosis describe(Throwable failure) {
        return new Diagnosis(failure, context.clock().instant()).withFrames();
    }
}
