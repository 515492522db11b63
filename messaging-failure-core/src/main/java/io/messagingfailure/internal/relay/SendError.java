package io.messagingfailure.internal.relay;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Why Kafka did not take a record.
 *
 * @param type the class of the root cause, which is safe to log
 * @param message the text of the exception, which is not
 */
public record SendError(Instant at, String type, @Nullable String message) {}
