package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.StoreException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Lets the lanes of all handlers take turns on a part of the pool, in the order of asking, so that the application
 * keeps the rest. A turn is for a transaction in which the application's code runs. The store's short ones need none.
 */
final class Turns {

    private final Pool pool;
    private final Duration patience;
    private final int count;
    private final Semaphore free;

    Turns(Pool pool, ConnectionLimits limits) {
        Integer chosen = limits.maxConnections();
        Integer size = pool.size();
        this.pool = pool;
        this.patience = limits.turn();
        this.count = chosen != null ? chosen : size != null ? Math.max(1, size * 3 / 4) : Integer.MAX_VALUE;
        this.free = new Semaphore(count, true);
    }

    /** Waits for a turn, and returns what ends it. Any thread may run that, and only the first run counts. */
    Runnable take() {
        try {
            if (!free.tryAcquire(patience.toNanos(), TimeUnit.NANOSECONDS)) {
                throw new StoreException(
                        "Waited " + patience.toSeconds() + " s for a connection: other calls hold the " + count
                                + " that handlers may take from " + pool.description() + ". Raise " + pool.sizeSetting()
                                + " or messaging.jdbc.max-connections, or shorten the calls.",
                        null);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StoreException(
                    "Was interrupted while waiting for a connection from " + pool.description() + ".", e);
        }
        AtomicBoolean ended = new AtomicBoolean();
        return () -> {
            if (!ended.getAndSet(true)) {
                free.release();
            }
        };
    }
}
