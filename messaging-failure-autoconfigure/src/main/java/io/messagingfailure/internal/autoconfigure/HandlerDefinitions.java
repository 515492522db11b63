package io.messagingfailure.internal.autoconfigure;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.autoconfigure.properties.HandlerProperties;
import io.messagingfailure.internal.kafka.handler.Selectors;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.kafka.core.ConsumerFactory;

/** Resolves every handler of the application, and checks that they fit together. */
final class HandlerDefinitions {

    private static final int MAX_NAME_LENGTH = 255;
    static final Pattern TOPIC = Pattern.compile("[a-zA-Z0-9._-]{1,249}");

    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;
    private final PropertiesByHandler handlerProperties;
    private final ConsumerConfigs consumerConfigs;

    HandlerDefinitions(ConfigurableListableBeanFactory beans, Environment environment) {
        this.beans = beans;
        this.environment = environment;
        this.handlerProperties = new PropertiesByHandler(environment);
        this.consumerConfigs = new ConsumerConfigs(beans, environment);
    }

    /** In name order. */
    List<HandlerDefinition> resolve() {
        ListenerDefinitions listeners =
                new ListenerDefinitions(handlerProperties, beans.getBean(StorageProvider.class));
        List<HandlerDefinition> all = Stream.concat(
                        HandlerScanner.scan(beans).stream().map(this::define),
                        ListenerAdoption.listeners(beans).stream().map(listeners::define))
                .sorted(Comparator.comparing(HandlerDefinition::name))
                .toList();
        for (int i = 0; i < all.size(); i++) {
            checkLengths(all.get(i));
            for (HandlerDefinition other : all.subList(0, i)) {
                checkApart(other, all.get(i));
            }
        }
        handlerProperties.checkNames(all.stream().map(HandlerDefinition::name).toList());
        return all;
    }

    private HandlerDefinition define(HandlerScanner.Found found) {
        BatchHandler annotation = found.annotation();
        Attributes attributes = new Attributes(beans, environment, found.method());
        String name = attributes.parse("name", annotation.name(), text -> text, found.defaultName());
        HandlerProperties merged = handlerProperties.merged(name);

        Map<String, String> overrides =
                ConsumerConfigs.parse(name, attributes.list("properties", annotation.properties()));
        overrides.putAll(merged.getProperties());
        ConsumerFactory<?, ?> factory =
                consumerConfigs.factory(name, attributes.text("consumerFactory", annotation.consumerFactory()));
        Map<String, Object> config =
                consumerConfigs.of(name, factory, overrides, attributes.text("groupId", annotation.groupId()));
        String group = String.valueOf(config.get(ConsumerConfig.GROUP_ID_CONFIG));

        int concurrency = Objects.requireNonNullElse(
                merged.getConcurrency(),
                attributes.parse("concurrency", annotation.concurrency(), Integer::valueOf, 1));
        int parallelism = Objects.requireNonNullElse(
                merged.getParallelism(),
                attributes.parse("parallelism", annotation.parallelism(), Integer::valueOf, 1));
        boolean autoStartup = Objects.requireNonNullElse(
                merged.getAutoStartup(),
                attributes.parse("autoStartup", annotation.autoStartup(), HandlerDefinitions::parseBoolean, true));
        Selectors selectors = new Selectors(
                attributes.text("coalesceBy", annotation.coalesceBy()),
                attributes.text("deduplicateBy", annotation.deduplicateBy()),
                attributes.text("groupBy", annotation.groupBy()));
        return new HandlerDefinition(
                info(name, group, annotation, attributes, merged.getDeadLetter().isReplayOvertaken()),
                found.method(),
                selectors,
                concurrency,
                parallelism,
                autoStartup,
                merged,
                handlerProperties.own(name),
                factory,
                config,
                overrides.keySet());
    }

    private static HandlerInfo info(
            String name, String group, BatchHandler annotation, Attributes attributes, boolean replaysOvertaken) {
        List<String> topics = attributes.list("topics", annotation.topics()).stream()
                .flatMap(value -> Arrays.stream(value.split(",")))
                .map(String::strip)
                .filter(topic -> !topic.isEmpty())
                .distinct()
                .toList();
        Optional<Pattern> pattern = attributes.parse(
                "topicPattern",
                annotation.topicPattern(),
                text -> Optional.of(Pattern.compile(text)),
                Optional.empty());
        if (topics.isEmpty() == pattern.isEmpty()) {
            throw new InvalidSetupException(
                    "The handler '" + name + "' has "
                            + (topics.isEmpty() ? "no topics." : "both topics and a topicPattern."),
                    "Set either topics or topicPattern on its @BatchHandler.");
        }
        checkTopics(name, topics);
        return new HandlerInfo(name, group, topics, pattern.orElse(null), replaysOvertaken);
    }

    static void checkTopics(String name, List<String> topics) {
        for (String topic : topics) {
            if (!TOPIC.matcher(topic).matches()) {
                throw new InvalidSetupException(
                        "The handler '" + name + "' reads '" + topic
                                + "', which Kafka does not allow as a topic's name.",
                        "Use letters, digits, '.', '_' and '-', or set topicPattern for a regular expression.");
            }
        }
    }

    private static void checkLengths(HandlerDefinition handler) {
        if (handler.name().length() > MAX_NAME_LENGTH || handler.info().group().length() > MAX_NAME_LENGTH) {
            throw new InvalidSetupException(
                    "The name or the group of the handler " + handler.method() + " is too long.",
                    "Use at most " + MAX_NAME_LENGTH + " characters.");
        }
    }

    private static boolean parseBoolean(String text) {
        if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
            throw new IllegalArgumentException("it must be true or false");
        }
        return Boolean.parseBoolean(text);
    }

    private static void checkApart(HandlerDefinition a, HandlerDefinition b) {
        String both = "The handlers " + a.method() + " and " + b.method();
        if (PropertiesByHandler.sameName(a.name(), b.name())) {
            throw new InvalidSetupException(
                    both + " have the same name, '" + a.name() + "'.",
                    "Give each a name of its own. That of a listener is its id; set idIsGroup = false with it, to keep the consumer group.");
        }
        HandlerInfo x = a.info();
        HandlerInfo y = b.info();
        boolean samePattern =
                x.topicPattern() != null && String.valueOf(x.topicPattern()).equals(String.valueOf(y.topicPattern()));
        if (x.group().equals(y.group())
                && (samePattern
                        || x.topics().stream().anyMatch(y::reads)
                        || y.topics().stream().anyMatch(x::reads))) {
            throw new InvalidSetupException(
                    both + " read the same topic in group '" + x.group()
                            + "', so each would get only some of its records.",
                    "Give each a groupId of its own.");
        }
    }
}
