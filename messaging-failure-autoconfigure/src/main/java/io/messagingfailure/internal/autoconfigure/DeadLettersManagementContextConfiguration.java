package io.messagingfailure.internal.autoconfigure;

import io.messagingfailure.internal.endpoint.BodyLimit;
import io.messagingfailure.internal.endpoint.DeadLettersEndpoint;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;

/** What the {@link DeadLettersEndpoint} needs in the servlet container that serves it, which may be one of its own. */
@ManagementContextConfiguration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnBooleanProperty(name = "messaging.enabled", matchIfMissing = true)
@ConditionalOnAvailableEndpoint(DeadLettersEndpoint.class)
public final class DeadLettersManagementContextConfiguration {

    DeadLettersManagementContextConfiguration() {}

    @Bean
    BodyLimit deadLettersBodyLimit(ObjectProvider<PathMappedEndpoints> endpoints) {
        return new BodyLimit(endpoints);
    }
}
