package io.messagingfailure.autoconfigure;

import io.messagingfailure.autoconfigure.properties.HandlerProperties;
import io.messagingfailure.engine.runtime.HandlerInfo;
import io.messagingfailure.kafka.handler.HandlerMethod;
import io.messagingfailure.kafka.handler.Selectors;
import java.util.Map;
import java.util.Set;
import org.springframework.kafka.core.ConsumerFactory;

/**
 * A handler with its annotation and its properties resolved.
 *
 * @param properties the global ones, overridden by its own
 * @param own only those that are set for it
 * @param consumerConfig complete
 * @param overriddenKeys those of {@code consumerConfig} that it sets for itself
 */
record HandlerDefinition(
        HandlerInfo info,
        HandlerMethod method,
        Selectors selectors,
        int concurrency,
        boolean autoStartup,
        HandlerProperties properties,
        HandlerProperties own,
        ConsumerFactory<?, ?> consumerFactory,
        Map<String, Object> consumerConfig,
        Set<String> overriddenKeys) {

    String name() {
        return info.name();
    }
}
