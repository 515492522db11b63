package io.messagingfailure.internal.autoconfigure;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.autoconfigure.properties.HandlerProperties;
import io.messagingfailure.internal.kafka.handler.HandlerCode;
import io.messagingfailure.internal.kafka.handler.Selectors;
import io.messagingfailure.internal.kafka.listener.AdoptedListener;
import java.util.Map;
import java.util.Optional;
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
        HandlerCode method,
        Selectors selectors,
        int concurrency,
        int parallelism,
        boolean autoStartup,
        HandlerProperties properties,
        HandlerProperties own,
        ConsumerFactory<?, ?> consumerFactory,
        Map<String, Object> consumerConfig,
        Set<String> overriddenKeys) {

    String name() {
        return info.name();
    }

    /** Empty for a {@code @BatchHandler}. */
    Optional<AdoptedListener> listener() {
        return method instanceof AdoptedListener listener ? Optional.of(listener) : Optional.empty();
    }
}
