package io.messagingfailure.internal.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.internal.health.MessagingHealthIndicator;
import io.messagingfailure.internal.metrics.HandlerMeters;
import io.messagingfailure.internal.runtime.HandlerEvents;
import io.messagingfailure.internal.runtime.HandlerObserver;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class MessagingObservabilityAutoConfigurationTest {

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    MessagingAutoConfiguration.class, MessagingObservabilityAutoConfiguration.class));

    @Test
    void eventsNeedNoActuatorNoRegistryAndNoTracer() {
        runner.withClassLoader(new FilteredClassLoader("org.springframework.boot.health", "io.micrometer.tracing"))
                .run(context -> assertThat(context)
                        .hasSingleBean(HandlerEvents.class)
                        .doesNotHaveBean(HandlerMeters.class)
                        .doesNotHaveBean(HealthIndicator.class));
    }

    @Test
    void theOffSwitchLeavesNoBean() {
        runner.withBean(SimpleMeterRegistry.class)
                .withPropertyValues("messaging.enabled=false")
                .run(context -> assertThat(context)
                        .doesNotHaveBean(HandlerObserver.class)
                        .doesNotHaveBean(HealthIndicator.class));
    }

    @Test
    void theHealthIndicatorYieldsToTheApplicationsOwnAndCanBeTurnedOff() {
        runner.run(context -> assertThat(context).hasSingleBean(MessagingHealthIndicator.class));
        runner.withBean(
                        "messagingHealthIndicator",
                        HealthIndicator.class,
                        () -> () -> Health.up().build())
                .run(context -> assertThat(context).doesNotHaveBean(MessagingHealthIndicator.class));
        runner.withPropertyValues("management.health.messaging.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean(HealthIndicator.class));
    }
}
