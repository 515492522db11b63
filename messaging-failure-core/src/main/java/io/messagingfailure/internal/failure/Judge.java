package io.messagingfailure.internal.failure;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Judgement;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.call.Call;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.InvalidItemException;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.OutboxUnavailableException;
import io.messagingfailure.rules.Decision;
import io.messagingfailure.rules.FailureRuleRegistry;
import io.messagingfailure.rules.Retries;
import io.messagingfailure.rules.Rule;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Says by the rules what a failure means for its messages. It changes nothing, and a call's thread may ask it. */
public final class Judge {

    /** The most that is added to a scheduled delay, as a share of it. */
    private static final double JITTER = 0.1;

    private final LaneContext context;
    private final OutageGuard guard;
    private final String handler;
    private final Set<String> mistakesLogged = ConcurrentHashMap.newKeySet();

    public Judge(LaneContext context, OutageGuard guard) {
        this.guard = guard;
        this.context = context;
        this.handler = context.settings().handler();
    }

    /** Judges what a call of {@code messages} ended with. */
    public Judgement failed(Batch batch, List<Message> messages, Call.Thrown thrown) {
        OutboxUnavailableException.rethrowFrom(thrown.cause());
        Rule rule = context.rules().match(handler, thrown.cause());
        if (rule.kind() == Rule.Kind.BYPASS) {
            return new Judgement.Bypass(rule, messages.size());
        }
        if (!(rule.matched() instanceof ApplyItemException exception)) {
            return opaque(batch, messages, thrown.cause(), rule);
        }
        try {
            return named(batch, NamedItems.resolve(exception, messages, thrown.rearranged()));
        } catch (NamedItems.InvalidItemsException e) {
            if (mistakesLogged.add(String.valueOf(e.getMessage())) || messages.size() == 1) {
                StackTraceElement[] frames =
                        Arrays.stream(e.getStackTrace()).limit(5).toArray(StackTraceElement[]::new);
                context.error("has a programming error, so nothing is acknowledged. " + e.getMessage()
                        + Failures.lines(frames));
            }
            return opaque(batch, messages, e, context.rules().match(handler, e));
        }
    }

    /** Judges a call whose thread was abandoned. Each step of bisecting it would cost another. */
    public Judgement abandoned(Batch batch, List<Message> messages, Throwable timeout) {
        Judgement judgement = failed(batch, messages, new Call.Thrown(timeout));
        return judgement instanceof Judgement.Narrow ? new Judgement.Narrow(messages.size(), 1) : judgement;
    }

    /** What the user's rules say of database errors does not count here: a bypass or a built-in rule applies. */
    public Judgement connectionLost(Batch batch, List<Message> messages, Throwable failure) {
        Rule rule = context.rules().match(handler, failure);
        return rule.kind() == Rule.Kind.BYPASS
                ? new Judgement.Bypass(rule, messages.size())
                : opaque(batch, messages, failure, context.rules().matchAfterLostConnection(handler, failure));
    }

    /** A failure that names nothing repeats the call, narrows it, or blames its one message. */
    private Judgement opaque(Batch batch, List<Message> messages, Throwable failure, Rule rule) {
        String name = rule.toString();
        context.debug("failed with " + messages.size() + " messages; " + name, failure);
        int repeats = Integer.MAX_VALUE;
        int scheduled = Integer.MAX_VALUE;
        for (Message message : messages) {
            repeats = Math.min(repeats, message.repeats(name));
            scheduled = Math.min(scheduled, message.row.attempts().retries());
        }
        Judgement judgement;
        if (rule.decide(new Retries(repeats, scheduled, 0)) instanceof Decision.Retry retry && mayRepeat(batch)) {
            Map<Message, String> all = messages.stream().collect(Collectors.toMap(message -> message, message -> name));
            judgement = new Judgement.Repeat(all, context.now() + retry.delay().toMillis());
        } else if (messages.size() > 1) {
            boolean builtIn = rule.kind().compareTo(Rule.Kind.TRANSIENT) >= 0;
            int attempts = builtIn ? context.rules().attemptsBeforeProbing(handler) : 0;
            // Each half that fails would repeat what the handler had committed of it.
            judgement = new Judgement.Narrow(
                    messages.size(), context.handler().commitsItself() ? Math.max(1, attempts) : attempts);
        } else {
            Message culprit = messages.get(0);
            judgement = new Judgement.FailedAlone(
                    culprit, byRule(culprit, failure, diagnose(failure), rule, true, jitter()));
        }
        return isTransient(failure, rule) ? new Judgement.UnlessStoreIsDown(failure, judgement) : judgement;
    }

    /** Gives each named item its verdict. One whose rule asks for a retry in place gets none, and so runs again. */
    private Judgement named(Batch batch, NamedItems named) {
        var diagnoses = new IdentityHashMap<Throwable, Diagnosis>();
        Map<Message, Verdict> verdicts = new HashMap<>();
        Map<Message, String> repeats = new HashMap<>();
        long notBefore = 0;
        // Items that failed in one call stay together, so that they can share their retry too.
        double jitter = jitter();
        for (Message message : named.poison()) {
            verdicts.put(
                    message, atOnce(diagnoses.computeIfAbsent(named.cause(), this::diagnose), Verdict.Cause.POISON));
        }
        for (Map.Entry<Message, Throwable> item : named.failures().entrySet()) {
            Message message = item.getKey();
            Throwable cause = item.getValue();
            Rule rule = context.rules().match(handler, cause);
            if (rule.kind() == Rule.Kind.BYPASS) {
                return new Judgement.Bypass(rule, 1);
            } else if (cause instanceof InvalidItemException && rule.kind() == Rule.Kind.DEFAULT) {
                verdicts.put(message, poison(requireNonNull(cause.getCause())));
            } else if (decide(rule, message, message.repeats(rule.toString())) instanceof Decision.Retry retry
                    && mayRepeat(batch)) {
                repeats.put(message, rule.toString());
                notBefore = Math.max(notBefore, context.now() + retry.delay().toMillis());
            } else {
                Diagnosis diagnosis = diagnoses.computeIfAbsent(cause, this::diagnose);
                verdicts.put(message, byRule(message, cause, diagnosis, rule, false, jitter));
            }
        }
        return new Judgement.Named(
                verdicts, new Judgement.Repeat(repeats, notBefore), named.acknowledged(), named.unclear());
    }

    /**
     * By default a record that cannot be decoded gets no retries, unless the application's own deserializer failed.
     * That may need a schema registry for this record, although it decodes the others from its cache. Retries in place
     * are for the handler, so a rule's are passed over.
     */
    public Judgement undecoded(Message message, Decoded decoded) {
        if (!(decoded instanceof Decoded.Undecodable undecodable)) {
            return new Judgement.Undecoded(
                    message,
                    decoded instanceof Decoded.Tombstone tombstone ? poison(tombstone.reason()) : Verdict.SKIPPED);
        }
        Throwable cause = undecodable.cause();
        Rule rule = context.rules().match(handler, cause);
        if (rule.kind() == Rule.Kind.BYPASS) {
            return new Judgement.Bypass(rule, 1);
        }
        Verdict verdict = rule.kind() == Rule.Kind.DEFAULT && !undecodable.ownDeserializer()
                ? atOnce(diagnose(cause), Verdict.Cause.UNCLASSIFIED)
                : byRule(message, cause, diagnose(cause), rule, false, jitter());
        return new Judgement.Undecoded(message, verdict);
    }

    /** The verdict on a message that is known to be at fault. */
    public Verdict poison(Throwable reason) {
        return atOnce(diagnose(reason), Verdict.Cause.POISON);
    }

    private static Verdict atOnce(Diagnosis diagnosis, Verdict.Cause cause) {
        return new Verdict.Failed(diagnosis.brief(), diagnosis::full, Decision.DEAD_LETTER, cause, false, 1);
    }

    private Verdict byRule(
            Message message, Throwable failure, Diagnosis diagnosis, Rule rule, boolean alone, double jitter) {
        Decision decision = decide(rule, message, Integer.MAX_VALUE);
        if (decision instanceof Decision.ScheduleRetry planned) {
            Duration least = rule.leastDelay(context.clock().instant());
            long millis = Math.max(planned.delay().toMillis(), least.toMillis());
            decision = new Decision.ScheduleRetry(Duration.ofMillis((long) (millis * jitter)));
        }
        int failures = 1 + message.repeats(rule.toString());
        return new Verdict.Failed(diagnosis.brief(), diagnosis::full, decision, cause(failure, rule), alone, failures);
    }

    private Verdict.Cause cause(Throwable failure, Rule rule) {
        if (rule.isTrusted()) {
            return Verdict.Cause.POISON;
        } else if (rule.kind() == Rule.Kind.TRANSIENT) {
            return rule.leastDelay(context.clock().instant()).isZero()
                    ? Verdict.Cause.TRANSIENT
                    : Verdict.Cause.THROTTLED;
        }
        return isTransient(failure, rule) ? Verdict.Cause.TRANSIENT_UNDER_OWN_RULE : Verdict.Cause.UNCLASSIFIED;
    }

    private static boolean isTransient(Throwable failure, Rule rule) {
        return rule.kind() == Rule.Kind.TRANSIENT
                || (rule.kind() != Rule.Kind.DEFAULT && FailureRuleRegistry.isTransient(failure));
    }

    private static boolean mayRepeat(Batch batch) {
        return batch.purpose == Batch.Purpose.WORK;
    }

    private Decision decide(Rule rule, Message message, int repeats) {
        Attempts attempts = message.row.attempts();
        Duration waited = Duration.ofMillis(guard.transientMillis(message));
        return rule.decide(new Retries(repeats, attempts.retries(), attempts.transientRetries(), waited));
    }

    /** A factor for delays, so that what failed at one moment does not all come back at one moment. */
    private double jitter() {
        return 1 + JITTER * context.random().nextDouble();
    }

    private Diagnosis diagnose(Throwable failure) {
        return new Diagnosis(failure, context.clock().instant());
    }
}
