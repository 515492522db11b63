package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.StoreException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets the calls of all handlers take turns on a part of the pool, in the order of asking, so that the application
 * keeps the rest. The store's short transactions on a lane's own thread need no turn.
 */
final class Turns {

    /** Stands for {@link #take()} where no turn is needed. */
    static final Supplier<Runnable> NONE = () -> () -> {};

    private final Pool pool;
    private final Duration patience;
    private final int count;
    private final ReentrantLock lock = new ReentrantLock();
    private final Queue<Waiter> ahead = new ArrayDeque<>();
    private final Queue<Waiter> behind = new ArrayDeque<>();
    private int free;
    private long lastFreed = System.nanoTime();

    private final class Waiter {
        final Condition woken = lock.newCondition();
        boolean served;
    }

    Turns(Pool pool, ConnectionLimits limits) {
        this.pool = pool;
        this.patience = limits.turn();
        this.count = count(pool, limits.maxConnections());
        this.free = count;
    }

    /** One connection at least stays free, or calls that each begin a second transaction would wait for each other. */
    private static int count(Pool pool, @Nullable Integer chosen) {
        Integer size = pool.size();
        if (size == null) {
            return chosen != null ? chosen : Integer.MAX_VALUE;
        }
        if (chosen == null) {
            return Math.max(1, size * 3 / 4);
        }
        return pool.isOneOfSeveral() ? chosen : Math.max(1, Math.min(chosen, size - 1));
    }

    /** Waits for a turn, and returns what ends it. Any thread may run that, and only the first run counts. */
    Runnable take() {
        return take(behind);
    }

    /** The same, but before those who wait in {@link #take()}. It is for a lane, on which all its workers depend. */
    Runnable takeFirst() {
        return take(ahead);
    }

    private Runnable take(Queue<Waiter> queue) {
        lock.lock();
        try {
            if (free > 0) {
                free--;
            } else {
                await(queue);
            }
        } finally {
            lock.unlock();
        }
        AtomicBoolean ended = new AtomicBoolean();
        return () -> {
            if (!ended.getAndSet(true)) {
                passOn();
            }
        };
    }

    /** A long queue is no reason to give up, as long as it moves. */
    private void await(Queue<Waiter> queue) {
        Waiter waiter = new Waiter();
        queue.add(waiter);
        try {
            long left = patience.toNanos();
            while (!waiter.served && left > 0) {
                left = waiter.woken.awaitNanos(left);
                left = Math.max(left, patience.toNanos() - (System.nanoTime() - lastFreed));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            if (!queue.remove(waiter)) {
                passOn();
            }
            throw new StoreException(
                    "Was interrupted while waiting for a connection from " + pool.description() + ".", e);
        }
        if (!waiter.served) {
            queue.remove(waiter);
            throw new StoreException(
                    "Waited " + patience.toSeconds() + " s for a connection: other calls hold the " + count
                            + " that handlers may take from " + pool.description() + ". Raise " + pool.sizeSetting()
                            + " or messaging.jdbc.max-connections, or shorten the calls.",
                    null);
        }
    }

    private void passOn() {
        lock.lock();
        try {
            lastFreed = System.nanoTime();
            Waiter next = ahead.isEmpty() ? behind.poll() : ahead.poll();
            if (next == null) {
                free++;
            } else {
                next.served = true;
                next.woken.signal();
            }
        } finally {
            lock.unlock();
        }
    }
}
