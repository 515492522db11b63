package io.messagingfailure.internal.kafka.publish;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.port.Outbox;
import java.time.Duration;

/**
 * Where a handler's dead letters are published.
 *
 * @param retryDelay how long one that could not be published waits
 */
public record Destination(HandlerInfo handler, String topic, Duration retryDelay) {

    boolean takes(Outbox.Origin origin) {
        return handler.group().equals(origin.group()) && handler.reads(origin.topic());
    }
}
