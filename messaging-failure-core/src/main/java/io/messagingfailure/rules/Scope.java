package io.messagingfailure.rules;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.ApplyItemException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The rules of one handler, or the global ones. */
final class Scope implements FailureRules {

    private enum Treatment {
        BYPASS,
        TRANSIENT,
        OWN_STEPS
    }

    /** What is declared for one type. Only a rule with steps of its own has a builder. */
    private record Declared(Treatment treatment, @Nullable RuleBuilder builder, boolean fromProperty) {}

    private static final Log log = LogFactory.getLog(FailureRuleRegistry.class);
    private static final Plan BYPASS = new Plan.Always(Decision.BYPASS, "bypass");

    private final FailureRuleRegistry registry;
    private final Rule.Kind kind;
    private final String label;
    private final Map<Class<? extends Throwable>, Declared> byType = new LinkedHashMap<>();
    private final List<Predicate<? super Throwable>> bypassConditions = new ArrayList<>();
    private final List<Predicate<? super Throwable>> transientConditions = new ArrayList<>();
    private final Map<Class<?>, Function<Throwable, @Nullable Duration>> delays = new HashMap<>();
    private int probeAfter;
    private boolean probeFromProperty;

    Scope(FailureRuleRegistry registry, Rule.Kind kind, String label) {
        this.registry = registry;
        this.kind = kind;
        this.label = label;
    }

    @Override
    public FailureRules bypassFor(Class<? extends Throwable> type) {
        declare(type, Treatment.BYPASS, null);
        return this;
    }

    @Override
    public FailureRules bypassWhen(Predicate<? super Throwable> condition) {
        registry.checkOpen();
        bypassConditions.add(requireNonNull(condition, "The condition must not be null"));
        return this;
    }

    @Override
    public FailureRules transientFor(Class<? extends Throwable> type) {
        declare(type, Treatment.TRANSIENT, null);
        return this;
    }

    @Override
    public FailureRules transientWhen(Predicate<? super Throwable> condition) {
        registry.checkOpen();
        transientConditions.add(requireNonNull(condition, "The condition must not be null"));
        return this;
    }

    @Override
    public <T extends Throwable> FailureRules retryAfter(Class<T> type, Function<? super T, @Nullable Duration> delay) {
        checkDeclarable(type);
        requireNonNull(delay, "The function must not be null");
        if (delays.putIfAbsent(type, link -> delay.apply(type.cast(link))) != null) {
            throw new IllegalArgumentException(
                    type.getName() + " has two retryAfter functions for " + label + "; keep one");
        }
        return this;
    }

    @Override
    public RuleBuilder on(Class<? extends Throwable> type) {
        RuleBuilder builder = new RuleBuilder(type, registry::checkOpen);
        declare(type, Treatment.OWN_STEPS, builder);
        return builder;
    }

    @Override
    public FailureRules probeIndividuallyAfter(int attempts) {
        registry.checkOpen();
        if (attempts < 1) {
            throw new IllegalArgumentException("probeIndividuallyAfter needs at least 1 attempt, but got " + attempts);
        }
        if (probeAfter != 0 && probeAfter != attempts && probeFromProperty == registry.isReadingProperties()) {
            throw new IllegalArgumentException(
                    "probeIndividuallyAfter is both " + probeAfter + " and " + attempts + " for " + label);
        }
        probeAfter = attempts;
        probeFromProperty = registry.isReadingProperties();
        return this;
    }

    private void checkDeclarable(Class<? extends Throwable> type) {
        registry.checkOpen();
        if (requireNonNull(type, "The exception type must not be null") == ApplyItemException.class) {
            throw new IllegalArgumentException(
                    "ApplyItemException has a built-in rule and takes no other; write the rule for its cause");
        }
    }

    private void declare(Class<? extends Throwable> type, Treatment treatment, @Nullable RuleBuilder builder) {
        checkDeclarable(type);
        Declared declared = new Declared(treatment, builder, registry.isReadingProperties());
        Declared earlier = byType.get(type);
        if (earlier != null && earlier.fromProperty() == declared.fromProperty() && !earlier.equals(declared)) {
            throw new IllegalArgumentException(
                    type.getName() + " has two rules, or more than one of a rule, a bypass and transientFor, for "
                            + label + "; keep one");
        }
        byType.put(type, declared);
    }

    void validate() {
        for (Declared declared : byType.values()) {
            if (declared.builder() != null) {
                declared.builder().plan();
            }
        }
    }

    int probeAfter() {
        return probeAfter;
    }

    @Nullable
    Rule bypass(Match match, List<Throwable> links) {
        for (Throwable link : links) {
            for (var entry : byType.entrySet()) {
                if (entry.getValue().treatment() == Treatment.BYPASS
                        && entry.getKey().isInstance(link)) {
                    return match.rule(Rule.Kind.BYPASS, subject(entry.getKey(), entry.getValue()), BYPASS, link);
                }
            }
            if (anyAccepts("bypassWhen", bypassConditions, link)) {
                return match.rule(Rule.Kind.BYPASS, "a bypassWhen condition for " + label, BYPASS, link);
            }
        }
        return null;
    }

    /** A condition can single out some exceptions of a type, so the conditions come before the types. */
    @Nullable
    Rule match(Match match) {
        for (Throwable link : match.chain()) {
            if (anyAccepts("transientWhen", transientConditions, link)) {
                return match.transientRule("a transientWhen condition for " + label, link);
            }
        }
        return matchByType(match);
    }

    /** Of the matching types that are not a supertype of another match, takes the one that matches outermost. */
    private @Nullable Rule matchByType(Match match) {
        List<Class<? extends Throwable>> matches = new ArrayList<>();
        byType.forEach((type, declared) -> {
            if (declared.treatment() != Treatment.BYPASS
                    && match.chain().stream().anyMatch(type::isInstance)) {
                matches.add(type);
            }
        });
        for (Throwable link : match.chain()) {
            for (Class<? extends Throwable> type : matches) {
                if (type.isInstance(link) && matches.stream().noneMatch(m -> m != type && type.isAssignableFrom(m))) {
                    Declared declared = requireNonNull(byType.get(type));
                    return declared.builder() == null
                            ? match.transientRule(subject(type, declared), link)
                            : match.rule(
                                    kind,
                                    subject(type, declared),
                                    declared.builder().plan(),
                                    link);
                }
            }
        }
        return null;
    }

    /** The first answer of a {@link #retryAfter} function, from the outermost cause and its own class upwards. */
    @Nullable
    Duration delay(List<Throwable> chain) {
        for (Throwable link : chain) {
            for (Class<?> type = link.getClass(); type != null; type = type.getSuperclass()) {
                Function<Throwable, @Nullable Duration> function = delays.get(type);
                Duration delay = function == null ? null : ask("retryAfter function", function, link);
                if (delay != null) {
                    return delay.isNegative() ? Duration.ZERO : Backoff.isInRange(delay) ? delay : Backoff.LONGEST;
                }
            }
        }
        return null;
    }

    private String subject(Class<?> type, Declared declared) {
        return type.getName() + " for " + label + (declared.fromProperty() ? ", from a property" : "");
    }

    private boolean anyAccepts(String verb, List<Predicate<? super Throwable>> conditions, Throwable link) {
        return conditions.stream()
                .anyMatch(condition -> Boolean.TRUE.equals(ask(verb + " condition", condition::test, link)));
    }

    /** Runs the user's code, whose failure must not stop the lane. */
    private <T> @Nullable T ask(String what, Function<Throwable, @Nullable T> code, Throwable link) {
        try {
            return code.apply(link);
        } catch (RuntimeException | Error e) {
            log.error("A " + what + " for " + label + " threw " + e.getClass().getName() + " when given "
                    + link.getClass().getName() + "; it is passed over");
            return null;
        }
    }
}
