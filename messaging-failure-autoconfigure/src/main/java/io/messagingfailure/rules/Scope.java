package io.messagingfailure.rules;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.ApplyItemException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The rules of one handler, or the global ones. */
final class Scope implements FailureRules {

    /** What is declared for one type: a rule, or a bypass if there is no builder. */
    private record Declared(@Nullable RuleBuilder builder, boolean fromProperty) {}

    private static final Log log = LogFactory.getLog(FailureRuleRegistry.class);
    private static final Plan BYPASS = new Plan.Always(Decision.BYPASS, "bypass");

    private final FailureRuleRegistry registry;
    private final Rule.Kind kind;
    private final String label;
    private final Map<Class<? extends Throwable>, Declared> byType = new LinkedHashMap<>();
    private final List<Predicate<? super Throwable>> bypassConditions = new ArrayList<>();
    private int probeAfter;
    private boolean probeFromProperty;

    Scope(FailureRuleRegistry registry, Rule.Kind kind, String label) {
        this.registry = registry;
        this.kind = kind;
        this.label = label;
    }

    @Override
    public FailureRules bypassFor(Class<? extends Throwable> type) {
        declare(type, null);
        return this;
    }

    @Override
    public FailureRules bypassWhen(Predicate<? super Throwable> condition) {
        registry.checkOpen();
        bypassConditions.add(requireNonNull(condition, "The condition must not be null"));
        return this;
    }

    @Override
    public RuleBuilder on(Class<? extends Throwable> type) {
        RuleBuilder builder = new RuleBuilder(type, registry::checkOpen);
        declare(type, builder);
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

    private void declare(Class<? extends Throwable> type, @Nullable RuleBuilder builder) {
        registry.checkOpen();
        if (requireNonNull(type, "The exception type must not be null") == ApplyItemException.class) {
            throw new IllegalArgumentException(
                    "ApplyItemException has a built-in rule and takes no other; write the rule for its cause");
        }
        Declared declared = new Declared(builder, registry.isReadingProperties());
        Declared earlier = byType.get(type);
        if (earlier != null && earlier.fromProperty() == declared.fromProperty() && !earlier.equals(declared)) {
            throw new IllegalArgumentException(
                    type.getName() + " has two rules, or a rule and a bypass, for " + label + "; keep one");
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
    Rule bypass(List<Throwable> chain) {
        for (Throwable link : chain) {
            for (var entry : byType.entrySet()) {
                if (entry.getValue().builder() == null && entry.getKey().isInstance(link)) {
                    return new Rule(Rule.Kind.BYPASS, subject(entry.getKey(), entry.getValue()), BYPASS, link);
                }
            }
            if (bypassConditions.stream().anyMatch(condition -> accepts(condition, link))) {
                return new Rule(Rule.Kind.BYPASS, "a bypassWhen condition for " + label, BYPASS, link);
            }
        }
        return null;
    }

    /** Of the matching types that are not a supertype of another match, takes the one that matches outermost. */
    @Nullable
    Rule match(List<Throwable> chain) {
        List<Class<? extends Throwable>> matches = new ArrayList<>();
        byType.forEach((type, declared) -> {
            if (declared.builder() != null && chain.stream().anyMatch(type::isInstance)) {
                matches.add(type);
            }
        });
        for (Throwable link : chain) {
            for (Class<? extends Throwable> type : matches) {
                if (type.isInstance(link) && matches.stream().noneMatch(m -> m != type && type.isAssignableFrom(m))) {
                    Declared declared = requireNonNull(byType.get(type));
                    return new Rule(
                            kind,
                            subject(type, declared),
                            requireNonNull(declared.builder()).plan(),
                            link);
                }
            }
        }
        return null;
    }

    private String subject(Class<?> type, Declared declared) {
        return type.getName() + " for " + label + (declared.fromProperty() ? ", from a property" : "");
    }

    private boolean accepts(Predicate<? super Throwable> condition, Throwable link) {
        try {
            return condition.test(link);
        } catch (RuntimeException | Error e) {
            log.error("A bypassWhen condition for " + label + " threw "
                    + e.getClass().getName() + " when given " + link.getClass().getName() + "; it counts as false");
            return false;
        }
    }
}
