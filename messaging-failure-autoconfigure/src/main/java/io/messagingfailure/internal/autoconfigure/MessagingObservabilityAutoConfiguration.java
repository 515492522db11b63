package io.messagingfailure.internal.autoconfigure;

import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.internal.health.MessagingHealthIndicator;
import io.messagingfailure.internal.metrics.CallObservations;
import io.messagingfailure.internal.metrics.CallTracing;
import io.messagingfailure.internal.metrics.DepthGauges;
import io.messagingfailure.internal.metrics.HandlerMeters;
import io.messagingfailure.internal.metrics.LagGauges;
import io.messagingfailure.internal.metrics.OutboxMeters;
import io.messagingfailure.internal.operations.Diagnostics;
import io.messagingfailure.internal.relay.TraceHeaders;
import io.messagingfailure.internal.runtime.HandlerEvents;
import io.messagingfailure.internal.runtime.HandlerRunners;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.TraceContext;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.propagation.Propagator;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;

/** Reports on handlers through whatever the application has for that. It comes last, so that it sees all of it. */
@AutoConfiguration(after = {OperatorAutoConfiguration.class, OutboxAutoConfiguration.class})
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

    @Bean
    @ConditionalOnBean({MeterRegistry.class, Handlers.class})
    @ConditionalOnMissingBean
    DepthGauges messagingDepthGauges(MeterRegistry registry, Handlers handlers, StorageProvider storage) {
        return new DepthGauges(registry, handlers::overview, storage.clock());
    }

    @Bean
    @ConditionalOnBean(MeterRegistry.class)
    @ConditionalOnMissingBean
    OutboxMeters messagingOutboxMeters(MeterRegistry registry, StorageProvider storage) {
        return new OutboxMeters(registry, storage.clock());
    }

    @Bean
    @ConditionalOnBean({MeterRegistry.class, Diagnostics.class})
    @ConditionalOnMissingBean
    LagGauges messagingLagGauges(
            MeterRegistry registry, HandlerRunners handlers, Diagnostics diagnostics, StorageProvider storage) {
        return new LagGauges(registry, handlers, diagnostics::lags, storage.clock());
    }

    @Bean
    @ConditionalOnBean(ObservationRegistry.class)
    @ConditionalOnMissingBean
    CallObservations messagingCallObservations(ObservationRegistry registry) {
        return new CallObservations(registry);
    }

    @Bean
    @ConditionalOnMissingBean
    HandlerEvents messagingHandlerEvents(ApplicationEventPublisher events) {
        return new HandlerEvents(events);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(Tracer.class)
    @ConditionalOnBean({HandlerLifecycle.class, Tracer.class, Propagator.class})
    static class Tracing {

        @Bean
        @ConditionalOnMissingBean
        CallTracing messagingCallTracing(Tracer tracer, Propagator propagator) {
            return new CallTracing(tracer, propagator);
        }

        @Bean
        TraceHeaders messagingTraceHeaders(Tracer tracer, Propagator propagator) {
            return headers -> {
                TraceContext current = tracer.currentTraceContext().context();
                if (current != null) {
                    propagator.inject(current, headers, (carrier, name, value) -> headers.accept(name, value));
                }
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    @ConditionalOnBean(HandlerLifecycle.class)
    static class Health {

        @Bean
        @ConditionalOnEnabledHealthIndicator("messaging")
        @ConditionalOnMissingBean(name = "messagingHealthIndicator")
        MessagingHealthIndicator messagingHealthIndicator(HandlerRunners handlers) {
            return new MessagingHealthIndicator(handlers);
        }
    }
}
