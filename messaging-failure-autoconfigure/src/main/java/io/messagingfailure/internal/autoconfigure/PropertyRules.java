package io.messagingfailure.internal.autoconfigure;

import io.messagingfailure.internal.autoconfigure.properties.DeadLetterProperties;
import io.messagingfailure.internal.autoconfigure.properties.RuleProperties;
import io.messagingfailure.internal.kafka.listener.NackException;
import io.messagingfailure.rules.FailureRuleCustomizer;
import io.messagingfailure.rules.FailureRuleRegistry;
import io.messagingfailure.rules.FailureRules;
import io.messagingfailure.rules.RuleBuilder;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** Adds the rules that properties state to the registry. */
final class PropertyRules implements FailureRuleCustomizer {

    private final DeadLetterProperties global;
    private final List<HandlerDefinition> handlers;
    private final @Nullable ClassLoader classLoader;

    PropertyRules(DeadLetterProperties global, List<HandlerDefinition> handlers, @Nullable ClassLoader classLoader) {
        this.global = global;
        this.handlers = handlers;
        this.classLoader = classLoader;
    }

    @Override
    public void customize(FailureRuleRegistry registry) {
        add(registry, global, "messaging.dead-letter");
        for (HandlerDefinition handler : handlers) {
            if (handler.listener().isPresent()) {
                registry.forHandler(handler.name()).retryAfter(NackException.class, NackException::sleep);
            }
            add(
                    registry.forHandler(handler.name()),
                    handler.own().getDeadLetter(),
                    "messaging.handlers." + handler.name() + ".dead-letter");
        }
    }

    private void add(FailureRules rules, DeadLetterProperties properties, String prefix) {
        exceptionClasses(properties.getBypassFor(), prefix + ".bypass-for").forEach(rules::bypassFor);
        exceptionClasses(properties.getTransientFor(), prefix + ".transient-for")
                .forEach(rules::transientFor);
        for (int i = 0; i < properties.getRules().size(); i++) {
            RuleProperties rule = properties.getRules().get(i);
            add(rules.on(exceptionClass(rule.getException(), prefix + ".rules[" + i + "].exception")), rule);
        }
        if (properties.getProbeIndividuallyAfter() != null) {
            rules.probeIndividuallyAfter(properties.getProbeIndividuallyAfter());
        }
    }

    private static void add(RuleBuilder builder, RuleProperties rule) {
        if (!rule.getRetry().isEmpty()) {
            builder.retry(rule.getRetry().toArray(Duration[]::new));
        }
        if (!rule.getScheduleRetry().isEmpty()) {
            builder.scheduleRetry(rule.getScheduleRetry().toArray(Duration[]::new));
        }
        if (rule.getThen() != null) {
            switch (rule.getThen()) {
                case DEAD_LETTER -> builder.deadLetter();
                case DISCARD -> builder.discard();
                case ISOLATE_BATCH_MEMBERS -> builder.isolateBatchMembers();
            }
        }
    }

    private Stream<Class<? extends Throwable>> exceptionClasses(List<String> names, String property) {
        return names.stream().filter(name -> !name.isBlank()).map(name -> exceptionClass(name, property));
    }

    private Class<? extends Throwable> exceptionClass(@Nullable String name, String property) {
        String action =
                "Give the fully qualified name of an exception class on the class path, such as java.net.ConnectException.";
        if (name == null || name.isBlank()) {
            throw new InvalidSetupException(property + " is missing.", action);
        }
        try {
            return ClassUtils.forName(name.strip(), classLoader).asSubclass(Throwable.class);
        } catch (ClassNotFoundException | LinkageError e) {
            throw new InvalidSetupException(
                    property + " names the class " + name + ", which was not found.", action, e);
        } catch (ClassCastException e) {
            throw new InvalidSetupException(
                    property + " names the class " + name + ", which is not an exception.", action, e);
        }
    }
}
