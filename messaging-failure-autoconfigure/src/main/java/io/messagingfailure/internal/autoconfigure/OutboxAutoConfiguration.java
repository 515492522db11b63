package io.messagingfailure.internal.autoconfigure;

import io.messagingfailure.internal.autoconfigure.properties.MessagingProperties;
import io.messagingfailure.internal.jdbc.TransactionWatch;
import io.messagingfailure.internal.jdbc.operator.JdbcOutboxOperations;
import io.messagingfailure.internal.relay.OutboxOperations;
import io.messagingfailure.internal.runtime.Chore;
import io.messagingfailure.outbox.Outbox;
import java.time.Duration;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.Ordered;

/** Offers the {@link Outbox}, and publishes dead letters through it where a handler has a topic for them. */
@AutoConfiguration(after = MessagingAutoConfiguration.class)
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@ConditionalOnBean(HandlerLifecycle.class)
public final class OutboxAutoConfiguration {

    OutboxAutoConfiguration() {}

    @Bean
    static BeanPostProcessor messagingTransactionWatch() {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessBeforeInitialization(Object bean, String name) {
                TransactionWatch.watch(bean);
                return bean;
            }
        };
    }

    @Bean
    OutboxLifecycle messagingOutboxLifecycle(
            ConfigurableApplicationContext context,
            MessagingProperties properties,
            ObjectProvider<StorageProvider> storage) {
        return new OutboxLifecycle(context, properties.getOutbox(), storage);
    }

    /** It is lazy, so that an application that never asks for it has no relay. */
    @Bean
    @Lazy
    @ConditionalOnMissingBean(Outbox.class)
    TransactionalOutbox messagingOutbox(ConfigurableApplicationContext context, OutboxLifecycle lifecycle) {
        lifecycle.use();
        return new TransactionalOutbox(context, lifecycle);
    }

    /** An application with handlers has its tables open anyway, so it looks once for what an earlier run has left. */
    @Bean
    Chore messagingOutboxLeftovers(StorageProvider storage, OutboxLifecycle lifecycle) {
        return new Chore() {
            private boolean looked;

            @Override
            public Duration interval() {
                return Duration.ofMinutes(1);
            }

            @Override
            public boolean runChunk() {
                if (!looked && !storage.get().outbox(lifecycle.name()).count().isEmpty()) {
                    lifecycle.use();
                }
                looked = true;
                return false;
            }
        };
    }

    @Bean
    OutboxOperations messagingOutboxOperations(StorageProvider storage, OutboxLifecycle lifecycle) {
        return new JdbcOutboxOperations(storage, lifecycle.name(), storage.clock());
    }

    @Bean
    DeadLetterTopics messagingDeadLetterTopics(
            HandlerLifecycle handlers, StorageProvider storage, OutboxLifecycle outbox) {
        return new DeadLetterTopics(handlers, storage, outbox);
    }
}
