package io.messagingfailure.internal.autoconfigure;

import io.messagingfailure.internal.autoconfigure.properties.HandlerProperties;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.handler.IgnoreTopLevelConverterNotFoundBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;

/** Binds what {@code messaging.handlers} holds for each handler, however each property source spells its name. */
final class PropertiesByHandler {

    private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("messaging.handlers");

    private final Binder binder;

    /** Those in which nothing binds too. The one with the highest priority is last. */
    private final Deque<ConfigurationPropertyName> entries = new ArrayDeque<>();

    PropertiesByHandler(Environment environment) {
        this.binder = Binder.get(environment);
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            if (source instanceof IterableConfigurationPropertySource names) {
                names.stream()
                        .filter(ROOT::isAncestorOf)
                        .map(name -> name.chop(ROOT.getNumberOfElements() + 1))
                        .distinct()
                        .forEach(entries::addFirst);
            }
        }
    }

    /** Property names ignore case and punctuation, as environment variables have neither. */
    static boolean sameName(String a, String b) {
        return a.replaceAll("[^\\p{L}\\p{N}]", "").equalsIgnoreCase(b.replaceAll("[^\\p{L}\\p{N}]", ""));
    }

    /** Only what is set for this handler. */
    HandlerProperties own(String handler) {
        return bindOwn(handler, new HandlerProperties());
    }

    /** The global properties, with the handler's own on top of them. */
    HandlerProperties merged(String handler) {
        return merged(handler, new HandlerProperties());
    }

    /** Whether the handler itself sets {@code batch.transactional} to true. */
    boolean asksForTransaction(String handler) {
        HandlerProperties without = new HandlerProperties();
        without.getBatch().setTransactional(false);
        return bindOwn(handler, without).getBatch().isTransactional();
    }

    /** @param merged has the defaults, and is filled in */
    HandlerProperties merged(String handler, HandlerProperties merged) {
        bind(ConfigurationPropertyName.of("messaging.batch"), merged.getBatch());
        bind(ConfigurationPropertyName.of("messaging.dead-letter"), merged.getDeadLetter());
        bind(ConfigurationPropertyName.of("messaging.inbox"), merged.getInbox());
        bind(ConfigurationPropertyName.of("messaging.deduplication"), merged.getDeduplication());
        return bindOwn(handler, merged);
    }

    /** Refuses properties for any handler but these. */
    void checkNames(List<String> handlers) {
        for (ConfigurationPropertyName entry : entries) {
            if (handlers.stream().noneMatch(handler -> sameName(handler, key(entry)))) {
                throw new InvalidSetupException(
                        "There are properties under " + ROOT + "." + key(entry) + ", but the handlers are " + handlers
                                + ".",
                        "Correct the name, or remove the properties. Leave out the dots of a name, and in an"
                                + " environment variable its hyphens too.");
            }
        }
    }

    private HandlerProperties bindOwn(String handler, HandlerProperties target) {
        for (ConfigurationPropertyName entry : entries) {
            if (sameName(handler, key(entry))) {
                bind(entry, target);
            }
        }
        return target;
    }

    /** YAML gives an empty map as an empty text, which stands for no properties. */
    private void bind(ConfigurationPropertyName name, Object target) {
        binder.bind(name, Bindable.ofInstance(target), new IgnoreTopLevelConverterNotFoundBindHandler());
    }

    private static String key(ConfigurationPropertyName entry) {
        return entry.getLastElement(ConfigurationPropertyName.Form.ORIGINAL);
    }
}
