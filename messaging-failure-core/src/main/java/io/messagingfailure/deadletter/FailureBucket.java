package io.messagingfailure.deadletter;

import java.time.Instant;

/** How many dead letters last failed from {@code from}, inclusive, to {@code to}, exclusive. */
public record FailureBucket(Instant from, Instant to, long count) {}
