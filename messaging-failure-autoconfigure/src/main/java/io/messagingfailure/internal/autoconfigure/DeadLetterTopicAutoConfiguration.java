package io.messagingfailure.internal.autoconfigure;

import io.messagingfailure.internal.runtime.LaneDriver;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.core.ProducerFactory;

/** Publishes dead letters to {@code messaging.dead-letter.topic}, where a handler has one and Kafka is in use. */
@AutoConfiguration(after = MessagingAutoConfiguration.class)
@ConditionalOnBean(HandlerLifecycle.class)
@ConditionalOnMissingBean(LaneDriver.class)
public final class DeadLetterTopicAutoConfiguration {

    DeadLetterTopicAutoConfiguration() {}

    @Bean
    DeadLetterTopics messagingDeadLetterTopics(
            HandlerLifecycle handlers, StorageProvider storage, ObjectProvider<ProducerFactory<?, ?>> producers) {
        return new DeadLetterTopics(handlers, storage, producers);
    }
}
