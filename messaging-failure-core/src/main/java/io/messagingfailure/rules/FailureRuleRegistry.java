package io.messagingfailure.rules;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * All failure rules of the application. Its own {@link FailureRules} methods apply to every handler.
 *
 * <p>Precedence follows {@link Rule.Kind}, but what is added to the transient rule counts at the level that adds it.
 * Within a level, the matches over the whole cause chain are collected, those
 * whose type is a supertype of another match are dropped, and the outermost of the rest wins. A property beats a Java
 * rule for the same type.
 *
 * <p>Rules are added on one thread while the application starts. From then on the registry is immutable, and safe to
 * ask from any thread.
 */
public final class FailureRuleRegistry implements FailureRules {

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
    public FailureRules transientFor(Class<? extends Throwable> type) {
        return global.transientFor(type);
    }

    @Override
    public FailureRules transientWhen(Predicate<? super Throwable> condition) {
        return global.transientWhen(condition);
    }

    @Override
    public <T extends Throwable> FailureRules retryAfter(Class<T> type, Function<? super T, @Nullable Duration> delay) {
        return global.retryAfter(type, delay);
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
        return new Match(List.of(global), globalDefaults, Causes.of(failure)).find();
    }

    /** The rule that {@code failure} matches in the handler called {@code handler}. */
    public Rule match(String handler, Throwable failure) {
        return search(handler, failure).find();
    }

    /**
     * The rule for a call that lost its connection, whatever {@code failure} matches: the transient rule, or the default
     * if the database refused a row.
     */
    public Rule matchAfterLostConnection(String handler, Throwable failure) {
        return search(handler, failure).afterLostConnection();
    }

    private Match search(String handler, Throwable failure) {
        Scope own = handlers.get(handler);
        return new Match(
                own == null ? List.of(global) : List.of(own, global),
                handlerDefaults.getOrDefault(handler, globalDefaults),
                Causes.of(failure));
    }

    /** Whether {@code failure} is one that the transient rule covers from the start, even if another rule comes first. */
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
