package io.messagingfailure.autoconfigure;

import io.messagingfailure.actuate.metrics.HandlerMeters;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;

/** Reports on handlers through whatever the application has for that. It comes last, so that it sees all of it. */
@AutoConfiguration(after = MessagingAutoConfiguration.class)
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@ConditionalOnBean(HandlerLifecycle.class)
public final class MessagingObservabilityAutoConfiguration {

    MessagingObservabilityAutoConfiguration() {}

    @Bean
    @ConditionalOnBean(MeterRegistry.class)
    @ConditionalOnMissingBean
    HandlerMeters messagingHandlerMeters(MeterRegistry registry) {
        return new HandlerMeters(registry);
    }
}
