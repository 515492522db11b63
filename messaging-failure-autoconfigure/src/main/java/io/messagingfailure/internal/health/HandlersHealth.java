package io.messagingfailure.internal.health;

import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.runtime.HandlerRunner;
import io.messagingfailure.internal.runtime.HandlerRunners;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Down while a handler of this instance is stopped by a failure, or stuck. One that is paused or suspended recovers by
 * itself and a restart would not help it, so it counts as up. Neither Kafka nor the database is asked.
 *
 * @param details the state and the reason, by handler
 */
public record HandlersHealth(boolean up, Map<String, Map<String, String>> details) {

    public static HandlersHealth of(HandlerRunners handlers) {
        boolean up = true;
        Map<String, Map<String, String>> byHandler = new LinkedHashMap<>();
        for (HandlerRunner handler : handlers.all()) {
            Status status = handler.status();
            up &= status.state() != HandlerState.STOPPED && status.state() != HandlerState.STUCK;
            Map<String, String> details = new LinkedHashMap<>();
            details.put("state", status.state().name());
            if (!status.reason().isEmpty()) {
                details.put("reason", status.reason());
            }
            byHandler.put(handler.info().name(), details);
        }
        return new HandlersHealth(up, byHandler);
    }
}
