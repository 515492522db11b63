package io.messagingfailure.rules;

import io.messagingfailure.ApplyItemException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * All failure rules of the application. Its own {@link FailureRules} methods apply to every handler.
 *
 * <p>Precedence follows {@link Rule.Kind}. Within a level, the matches over the whole cause chain are collected, those
 * whose type is a supertype of another match are dropped, and the outermost of the rest wins. A property beats a Java
 * rule for the same type.
 *
 * <p>Rules are added on one thread while the application starts. From then on the registry is immutable, and safe to
 * ask from any thread.
 */
public final class FailureRuleRegistry implements FailureRules {

    private static final Plan NAMED_ITEMS = new Plan.Always(Decision.DEAD_LETTER, "settle the items that it names");

    private final Scope global = new Scope(this, Rule.Kind.GLOBAL, "all handlers");
    private final Map<String, Scope> handlers = new TreeMap<>();
    private RetryDefaults globalDefaults = RetryDefaults.STANDARD;
    private Map<String, RetryDefaults> handlerDefaults = Map.of();
    private boolean readingProperties;
    private volatile boolean sealed;

    /** Creates a registry with only the built-in rules. */
    public FailureRuleRegistry() {}

    /** The rules of the handler called {@code name}. An unknown name is refused when the application starts. */
    public FailureRules forHandler(String name) {
        checkOpen();
        return handlers.computeIfAbsent(name, n -> new Scope(this, Rule.Kind.HANDLER, "handler '" + n + "'"));
    }

    @Override
    public FailureRules bypassFor(Class<? extends Throwable> type) {
        return global.bypassFor(type);
    }

    @Override
    public FailureRules bypassWhen(Predicate<? super Throwable> condition) {
        return global.bypassWhen(condition);
    }

    @Override
    public RuleBuilder on(Class<? extends Throwable> type) {
        return global.on(type);
    }

    @Override
    public FailureRules probeIndividuallyAfter(int attempts) {
        return global.probeIndividuallyAfter(attempts);
    }

    /** The rule that {@code failure} matches in a handler that has no rules or settings of its own. */
    public Rule match(Throwable failure) {
        return match(List.of(global), globalDefaults, failure);
    }

    /** The rule that {@code failure} matches in the handler called {@code handler}. */
    public Rule match(String handler, Throwable failure) {
        Scope own = handlers.get(handler);
        return match(
                own == null ? List.of(global) : List.of(own, global),
                handlerDefaults.getOrDefault(handler, globalDefaults),
                failure);
    }

    private static Rule match(List<Scope> scopes, RetryDefaults defaults, Throwable failure) {
        List<Throwable> chain = Causes.of(failure);
        List<Throwable> withItemCauses = Causes.withItemCauses(chain);
        for (Scope scope : scopes) {
            Rule rule = scope.bypass(withItemCauses);
            if (rule != null) {
                return rule;
            }
        }
        for (Throwable link : chain) {
            if (link instanceof ApplyItemException) {
                return new Rule(Rule.Kind.NAMED_ITEMS, "ApplyItemException", NAMED_ITEMS, link);
            }
        }
        for (Scope scope : scopes) {
            Rule rule = scope.match(chain);
            if (rule != null) {
                return rule;
            }
        }
        Throwable passing = TransientFailures.find(chain);
        return passing != null
                ? transientRule(defaults, passing)
                : new Rule(Rule.Kind.DEFAULT, "the default rule", new Plan.Counted(defaults), failure);
    }

    /** The handler's transient rule, whatever {@code failure} matches. It applies when a call loses its connection. */
    public Rule transientRule(String handler, Throwable failure) {
        return transientRule(handlerDefaults.getOrDefault(handler, globalDefaults), failure);
    }

    private static Rule transientRule(RetryDefaults defaults, Throwable matched) {
        return new Rule(Rule.Kind.TRANSIENT, "the transient rule", new Plan.Timed(defaults), matched);
    }

    /** Whether the transient rule covers {@code failure}, even if another rule comes first. */
    public static boolean isTransient(Throwable failure) {
        return TransientFailures.find(Causes.of(failure)) != null;
    }

    /** What {@link #probeIndividuallyAfter} set for the handler, or 0 if it bisects. */
    public int attemptsBeforeProbing(String handler) {
        Scope own = handlers.get(handler);
        return own != null && own.probeAfter() != 0 ? own.probeAfter() : global.probeAfter();
    }

    /**
     * Adds the rules from properties, checks everything, and refuses changes from then on. The auto-configuration
     * calls this.
     *
     * @param properties adds the rules that beat Java's
     * @param defaults the global retry settings
     * @param defaultsByHandler the retry settings of every handler that exists
     * @throws IllegalArgumentException if a rule has no step, contradicts another, or is for an unknown handler
     */
    public void seal(
            FailureRuleCustomizer properties, RetryDefaults defaults, Map<String, RetryDefaults> defaultsByHandler) {
        checkOpen();
        readingProperties = true;
        properties.customize(this);
        global.validate();
        handlers.forEach((name, scope) -> {
            if (!defaultsByHandler.containsKey(name)) {
                throw new IllegalArgumentException("There are rules for handler '" + name + "', but the handlers are "
                        + new TreeSet<>(defaultsByHandler.keySet()));
            }
            scope.validate();
        });
        globalDefaults = defaults;
        handlerDefaults = Map.copyOf(defaultsByHandler);
        sealed = true;
    }

    boolean isReadingProperties() {
        return readingProperties;
    }

    void checkOpen() {
        if (sealed) {
            throw new IllegalStateException(
                    "The failure rules cannot change once the application has started; use a FailureRuleCustomizer bean");
        }
    }
}
