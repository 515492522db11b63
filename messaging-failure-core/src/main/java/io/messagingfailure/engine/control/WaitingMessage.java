package io.messagingfailure.engine.control;

import io.messagingfailure.deadletter.Failure;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A message in the inbox, without its key, value and headers.
 *
 * @param receivedAt when it came from Kafka, or its replay began
 * @param dueAt when it may run
 * @param attempts how many attempts have failed
 * @param lastFailure null if it has not failed; its message and stack trace may quote the payload
 */
public record WaitingMessage(
        String topic,
        int partition,
        long offset,
        Instant receivedAt,
        Instant dueAt,
        int attempts,
        @Nullable Failure lastFailure) {}
