package io.messagingfailure.internal.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.autoconfigure.properties.BatchProperties;
import io.messagingfailure.internal.autoconfigure.properties.HandlerProperties;
import io.messagingfailure.internal.kafka.handler.Selectors;
import io.messagingfailure.internal.kafka.listener.AdoptedListener;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.ContainerProperties;

/** Defines the handler of an adopted listener: by what the listener had, and then by the handler's own properties. */
record ListenerDefinitions(PropertiesByHandler properties, StorageProvider storage) {

    private static final Log log = LogFactory.getLog(ListenerDefinitions.class);

    HandlerDefinition define(AdoptedListener listener) {
        String name = listener.name();
        Map<String, Object> config = listener.consumerConfig();
        HandlerProperties merged = properties.merged(name, defaults(config));
        ConsumerConfigs.checkValues(name, merged.getProperties());
        config.putAll(merged.getProperties());
        config.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        String group = String.valueOf(config.getOrDefault(ConsumerConfig.GROUP_ID_CONFIG, ""));
        if (group.isBlank()) {
            throw new InvalidSetupException(
                    "The listener '" + name + "' has no consumer group.",
                    "Set spring.kafka.consumer.group-id, or groupId on its @KafkaListener.");
        }

        String whyAtLeastOnce = whyAtLeastOnce(listener, merged);
        merged.getBatch().setTransactional(whyAtLeastOnce == null);
        log.info(listener.describe(whyAtLeastOnce));

        ContainerProperties subscription = listener.container().getContainerProperties();
        String[] topics = requireNonNullElse(subscription.getTopics(), new String[0]);
        List<String> distinct = Stream.of(topics).distinct().toList();
        HandlerDefinitions.checkTopics(name, distinct);
        return new HandlerDefinition(
                new HandlerInfo(
                        name,
                        group,
                        distinct,
                        subscription.getTopicPattern(),
                        merged.getDeadLetter().isReplayOvertaken()),
                listener,
                Selectors.NONE,
                requireNonNullElse(merged.getConcurrency(), listener.concurrency()),
                requireNonNullElse(merged.getParallelism(), 1),
                requireNonNullElse(merged.getAutoStartup(), listener.container().isAutoStartup()),
                merged,
                properties.own(name),
                listener.consumerFactory(),
                config,
                merged.getProperties().keySet());
    }

    /** A listener that was allowed long calls keeps them. */
    private static HandlerProperties defaults(Map<String, Object> config) {
        HandlerProperties defaults = new HandlerProperties();
        BatchProperties batch = defaults.getBatch();
        String interval = String.valueOf(config.get(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG))
                .strip();
        if (interval.matches("\\d{1,10}")) {
            batch.setTimeout(Duration.ofMillis(
                    Math.max(Long.parseLong(interval), batch.getTimeout().toMillis())));
        }
        return defaults;
    }

    /** Only the handler's own property moves a listener's transaction boundaries. The global one is on by default. */
    private @Nullable String whyAtLeastOnce(AdoptedListener listener, HandlerProperties merged) {
        if (properties.asksForTransaction(listener.name())) {
            return null;
        }
        listener.refuseContainerTransactions();
        return merged.getBatch().isTransactional()
                ? listener.whyAtLeastOnce(storage::isManagedBy)
                : "batch.transactional is false";
    }
}
