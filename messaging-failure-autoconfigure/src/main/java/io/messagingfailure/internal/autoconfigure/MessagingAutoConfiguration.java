package io.messagingfailure.internal.autoconfigure;

import static java.time.Duration.ofMinutes;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.internal.autoconfigure.properties.MessagingProperties;
import io.messagingfailure.internal.call.RollbackWatch;
import io.messagingfailure.internal.runtime.Chore;
import io.messagingfailure.internal.runtime.LaneDriver;
import io.messagingfailure.rules.FailureRuleRegistry;
import java.time.Duration;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;

/** Runs every {@link BatchHandler}, unless {@code messaging.enabled} is false. */
// Listeners are registered before the handlers are set up only if Kafka's beans come first. Naming Kafka's
// auto-configuration would move that ahead of JPA's, and its transaction manager would then displace JPA's.
@AutoConfiguration
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@ConditionalOnBooleanProperty(name = "messaging.enabled", matchIfMissing = true)
@EnableConfigurationProperties(MessagingProperties.class)
public final class MessagingAutoConfiguration {

    private static final int IDS_PER_CHUNK = 5_000;

    MessagingAutoConfiguration() {}

    @Bean
    static ListenerAdoption messagingListenerAdoption(Environment environment) {
        return new ListenerAdoption(environment);
    }

    @Bean
    static RollbackWatch messagingRollbackWatch() {
        return new RollbackWatch();
    }

    @Bean
    @ConditionalOnMissingBean
    FailureRuleRegistry failureRuleRegistry() {
        return new FailureRuleRegistry();
    }

    @Bean
    @DependsOnDatabaseInitialization
    StorageProvider messagingStorage(ListableBeanFactory beans, MessagingProperties properties) {
        return new StorageProvider(beans, properties.getJdbc());
    }

    @Bean
    HandlerLifecycle messagingHandlerLifecycle(
            ConfigurableApplicationContext context, MessagingProperties properties, StorageProvider storage) {
        return new HandlerLifecycle(context, properties, storage);
    }

    @Bean
    @ConditionalOnMissingBean(LaneDriver.class)
    Housekeeping messagingHousekeeping(ObjectProvider<Chore> chores, HandlerLifecycle handlers) {
        return new Housekeeping(chores, handlers);
    }

    @Bean
    Chore messagingMessageIdPurge(StorageProvider storage, HandlerLifecycle handlers) {
        return new Chore() {
            @Override
            public Duration interval() {
                return ofMinutes(1);
            }

            @Override
            public boolean runChunk() {
                return handlers.anyDeduplicates() && storage.get().forgetMessageIds(IDS_PER_CHUNK) == IDS_PER_CHUNK;
            }
        };
    }
}
