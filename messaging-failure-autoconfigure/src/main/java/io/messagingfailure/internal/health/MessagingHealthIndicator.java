package io.messagingfailure.internal.health;

import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.runtime.HandlerRunner;
import io.messagingfailure.internal.runtime.HandlerRunners;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * DOWN while a handler of this instance is stopped by a failure, or stuck. One that is paused or suspended recovers by
 * itself and a restart would not help it, so it counts as UP. The indicator asks neither Kafka nor the database.
 */
public final class MessagingHealthIndicator implements HealthIndicator {

    private final HandlerRunners handlers;

    public MessagingHealthIndicator(HandlerRunners handlers) {
        this.handlers = handlers;
    }

    @Override
    public Health health() {
        Health.Builder health = Health.up();
        for (HandlerRunner handler : handlers.all()) {
            Status status = handler.status();
            if (status.state() == HandlerState.STOPPED || status.state() == HandlerState.STUCK) {
                health.down();
            }
            Map<String, String> details = new LinkedHashMap<>();
            details.put("state", status.state().name());
            if (!status.reason().isEmpty()) {
                details.put("reason", status.reason());
            }
            health.withDetail(handler.info().name(), details);
        }
        return health.build();
    }
}
