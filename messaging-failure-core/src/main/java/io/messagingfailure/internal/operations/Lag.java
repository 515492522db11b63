package io.messagingfailure.internal.operations;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The messages of a handler that have no fate yet, in Kafka and in the inbox.
 *
 * @param age how old the oldest is by its timestamp; zero if there is none, and null if that is unknown
 */
public record Lag(long messages, @Nullable Duration age) {}
