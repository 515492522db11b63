package io.messagingfailure.deadletter;

import java.time.Instant;
import java.util.List;

/**
 * The dead letters with one root cause and one top application frame.
 *
 * @param id 16 hexadecimal digits, which depend only on the root cause and the frame
 * @param frame as {@code class.method}, or empty if there is none
 * @param handlers the names of their handlers, in order
 * @param firstSeen the earliest of their last failures
 * @param lastSeen the latest of their last failures
 */
public record FailureGroup(
        String id,
        String rootCauseType,
        String frame,
        List<String> handlers,
        long count,
        Instant firstSeen,
        Instant lastSeen) {}
