package io.messagingfailure.internal.autoconfigure;

import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.internal.autoconfigure.properties.EndpointProperties;
import io.messagingfailure.internal.endpoint.DeadLettersEndpoint;
import io.messagingfailure.internal.endpoint.ReactiveBodyLimit;
import io.messagingfailure.internal.endpoint.ReactiveDeadLettersExtension;
import io.messagingfailure.internal.endpoint.RequestAdvisor;
import io.messagingfailure.internal.endpoint.Services;
import io.messagingfailure.internal.operations.Diagnostics;
import io.messagingfailure.internal.operations.Payloads;
import io.messagingfailure.internal.operations.Repairs;
import io.messagingfailure.internal.relay.OutboxOperations;
import io.messagingfailure.internal.runtime.CauseLog;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.filter.reactive.ServerWebExchangeContextFilter;

/** Serves the {@link DeadLettersEndpoint} in a web application that has the actuator and exposes it. */
@AutoConfiguration
@ConditionalOnBooleanProperty(name = "messaging.enabled", matchIfMissing = true)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnWebApplication
public final class DeadLettersEndpointAutoConfiguration {

    DeadLettersEndpointAutoConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnAvailableEndpoint(DeadLettersEndpoint.class)
    @EnableConfigurationProperties(EndpointProperties.class)
    static class Exposed {

        @Bean
        @ConditionalOnMissingBean
        DeadLettersEndpoint deadLettersEndpoint(
                DeadLetters deadLetters,
                Handlers handlers,
                Repairs repairs,
                Diagnostics diagnostics,
                Payloads payloads,
                OutboxOperations outbox,
                EndpointAccessResolver access,
                EndpointProperties properties) {
            return new DeadLettersEndpoint(
                    new Services(deadLetters, repairs, handlers, diagnostics, payloads, outbox),
                    access,
                    properties.getShowValues(),
                    properties.getRoles());
        }

        @Bean
        @ConditionalOnProperty(name = "management.endpoint.deadletters.show-values", havingValue = "always")
        @ConditionalOnMissingBean
        CauseLog messagingCauseLog(Diagnostics diagnostics) {
            return new CauseLog(diagnostics);
        }

        @Bean
        @ConditionalOnMissingBean
        RequestAdvisor deadLettersRequestAdvisor() {
            return new RequestAdvisor();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnAvailableEndpoint(DeadLettersEndpoint.class)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static class OnWebFlux {

        @Bean
        ReactiveDeadLettersExtension reactiveDeadLettersExtension(DeadLettersEndpoint endpoint) {
            return new ReactiveDeadLettersExtension(endpoint);
        }

        @Bean
        ReactiveBodyLimit deadLettersReactiveBodyLimit(ObjectProvider<PathMappedEndpoints> endpoints) {
            return new ReactiveBodyLimit(endpoints);
        }

        @Bean
        @ConditionalOnMissingBean
        ServerWebExchangeContextFilter deadLettersExchangeFilter() {
            return new ServerWebExchangeContextFilter();
        }
    }
}
