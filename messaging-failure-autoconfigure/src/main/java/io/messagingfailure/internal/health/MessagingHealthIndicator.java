package io.messagingfailure.internal.health;

import io.messagingfailure.internal.runtime.HandlerRunners;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Reports {@link HandlersHealth} to Boot 4. The starter for Boot 3 has an indicator of its own. */
public final class MessagingHealthIndicator implements HealthIndicator {

    private final HandlerRunners handlers;

    public MessagingHealthIndicator(HandlerRunners handlers) {
        this.handlers = handlers;
    }

    @Override
    public Health health() {
        HandlersHealth health = HandlersHealth.of(handlers);
        return (health.up() ? Health.up() : Health.down())
                .withDetails(health.details())
                .build();
    }
}
