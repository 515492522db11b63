package io.messagingfailure.internal.autoconfigure;

import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.internal.autoconfigure.properties.EndpointProperties;
import io.messagingfailure.internal.endpoint.DeadLettersEndpoint;
import io.messagingfailure.internal.endpoint.ReactiveDeadLettersExtension;
import io.messagingfailure.internal.endpoint.RequestAdvisor;
import io.messagingfailure.internal.relay.OutboxOperations;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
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
                OutboxOperations outbox,
                EndpointAccessResolver access,
                EndpointProperties properties) {
            return new DeadLettersEndpoint(
                    deadLetters, handlers, outbox, access, properties.getShowValues(), properties.getRoles());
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
        @ConditionalOnMissingBean
        ServerWebExchangeContextFilter deadLettersExchangeFilter() {
            return new ServerWebExchangeContextFilter();
        }
    }
}
