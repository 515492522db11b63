package io.messagingfailure.internal.jdbc;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How many connections the handlers take, and how long the store waits for the database.
 *
 * @param maxConnections how many connections all handlers may hold at once, or null to go by the pool's size
 * @param turn how long a lane waits for one of those
 * @param answer how long a lane waits for the answer to one of the store's statements
 * @param report the same for chores and reports, which count rows
 * @param request the same for operators' requests for dead letters, which may read them all
 * @param probe how long a test of whether the database answers may take
 */
public record ConnectionLimits(
        @Nullable Integer maxConnections,
        Duration turn,
        Duration answer,
        Duration report,
        Duration request,
        Duration probe) {

    public static ConnectionLimits of(@Nullable Integer maxConnections) {
        return new ConnectionLimits(
                maxConnections, ofSeconds(30), ofSeconds(20), ofSeconds(50), ofMinutes(30), ofSeconds(5));
    }
}
