package io.messagingfailure.internal.failure;

import org.jspecify.annotations.Nullable;

/**
 * A try to get through one key, when every key has a failed head and so nothing can succeed. Its failing messages are
 * dead-lettered from the allowance. If those behind them succeed, they were poison, and the cost is refunded.
 *
 * @param cost the dead letters so far
 * @param successes those since the last dead letter
 */
public record KeyTrial(@Nullable Long key, int cost, int successes) {

    /** No trial is under way. */
    public static final KeyTrial NONE = new KeyTrial(null, 0, 0);

    /** The last one was refunded, so the next key may follow at once. */
    public static final KeyTrial REFUNDED = new KeyTrial(null, 0, 1);

    /** A key that fails again after a success is in a partial outage, for all that anybody can tell. */
    boolean mayCondemn() {
        return key == null || successes == 0;
    }
}
