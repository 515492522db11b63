package io.messagingfailure;

import org.jspecify.annotations.Nullable;

/**
 * A bean that runs around the transaction of each handler call, on the call's thread and before a connection is taken.
 * It is the place to set a tenant. Several hooks nest in bean order. What a hook throws before it runs the transaction
 * counts as the handler's failure.
 */
@FunctionalInterface
public interface TransactionHook {

    /**
     * Runs {@code transaction} exactly once, on this thread.
     *
     * @param handler the handler's name
     * @param group what {@link BatchHandler#groupBy()} gave for every message of the call, or null
     * @param transaction begins, calls the handler, and commits or rolls back; it does not throw
     */
    void around(String handler, @Nullable String group, Runnable transaction);
}
