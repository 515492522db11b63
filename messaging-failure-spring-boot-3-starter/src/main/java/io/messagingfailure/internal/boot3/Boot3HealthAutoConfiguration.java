package io.messagingfailure.internal.boot3;

import io.messagingfailure.internal.autoconfigure.MessagingAutoConfiguration;
import io.messagingfailure.internal.health.HandlersHealth;
import io.messagingfailure.internal.runtime.HandlerRunners;
import org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;

/** Reports {@link HandlersHealth} to Boot 3's actuator. */
@AutoConfiguration(after = MessagingAutoConfiguration.class)
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@ConditionalOnClass(ConditionalOnEnabledHealthIndicator.class)
@ConditionalOnBean(HandlerRunners.class)
public final class Boot3HealthAutoConfiguration {

    Boot3HealthAutoConfiguration() {}

    @Bean
    @ConditionalOnEnabledHealthIndicator("messaging")
    @ConditionalOnMissingBean(name = "messagingHealthIndicator")
    HealthIndicator messagingHealthIndicator(HandlerRunners handlers) {
        return () -> {
            HandlersHealth health = HandlersHealth.of(handlers);
            return (health.up() ? Health.up() : Health.down())
                    .withDetails(health.details())
                    .build();
        };
    }
}
