package io.messagingfailure.internal.port;

/**
 * What the outage guard keeps with each position, so that it follows the partition through restarts and rebalances.
 *
 * @param mark the sequence number up to which failures are taken for poison, and join no streak
 * @param streak how many messages newer than the mark have failed since the last success
 * @param suspendedMillis the time spent suspended since the suspension began or last released rows
 */
public record GuardState(long mark, int streak, long suspendedMillis) {

    public static final GuardState INITIAL = new GuardState(0, 0, 0);
}
