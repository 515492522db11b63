package io.messagingfailure.internal.lane;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.HandlerTimeoutException;
import io.messagingfailure.internal.port.Transaction;
import java.time.Duration;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Times the user's code on a lane's thread. Another thread calls {@link #check()}. */
final class Watchdog {

    private static final Log log = LogFactory.getLog(Lane.class);
    private static final Duration MIN_GRACE = ofSeconds(1);
    private static final Duration MAX_GRACE = ofSeconds(30);

    /** The store's statements are not interrupted, but one that takes this long is on a connection that has died. */
    private static final Duration OWN_WORK_LIMIT = ofMinutes(5);

    private final LaneContext context;
    private final long timeoutMillis;
    private final long graceMillis;

    private @Nullable Thread thread;
    private @Nullable Transaction transaction;
    private long deadline;
    private boolean stuck;
    private long ownWorkDeadline = Long.MAX_VALUE;
    private StackTraceElement @Nullable [] interruptedAt;

    Watchdog(LaneContext context) {
        this.context = context;
        this.timeoutMillis = context.settings().timeout().toMillis();
        this.graceMillis = Math.max(MIN_GRACE.toMillis(), Math.min(timeoutMillis, MAX_GRACE.toMillis()));
    }

    /** The lane is about to do work of its own. An idle lane says so too, every second. */
    synchronized void beat() {
        ownWorkDeadline = context.now() + Math.max(timeoutMillis, OWN_WORK_LIMIT.toMillis());
    }

    synchronized void start() {
        thread = Thread.currentThread();
        transaction = null;
        deadline = context.now() + timeoutMillis;
        interruptedAt = null;
    }

    /** Restarts the time, and names the transaction to abort when it runs out. */
    synchronized void start(@Nullable Transaction current) {
        start();
        transaction = current;
    }

    /** Returns whether the time ran out. It clears the thread's interrupt, whoever set it. */
    synchronized boolean stop() {
        thread = null;
        transaction = null;
        beat();
        Thread.interrupted();
        return interruptedAt != null;
    }

    /** The failure of code that ran out of time. Its stack trace shows where that was. */
    synchronized HandlerTimeoutException timeout(@Nullable Throwable thrown) {
        HandlerTimeoutException timeout =
                new HandlerTimeoutException(context.settings().timeout());
        if (interruptedAt != null) {
            timeout.setStackTrace(interruptedAt);
        }
        if (thrown != null) {
            timeout.addSuppressed(thrown);
        }
        return timeout;
    }

    /** Interrupts code whose time is up, and returns whether it ignores that or the lane's own work hangs. */
    boolean check() {
        long now = context.now();
        StackTraceElement[] frames = interruptIfDueBy(now);
        if (frames != null) {
            log.error(context.subject() + " ran past messaging.batch.timeout ("
                    + Durations.text(context.settings().timeout()) + ") and is being interrupted"
                    + Failures.lines(frames));
        }
        synchronized (this) {
            stuck |= thread == null ? now >= ownWorkDeadline : interruptedAt != null && now >= deadline + graceMillis;
            return stuck;
        }
    }

    /** Whether the lane has been given up. It then leaves everything as a crash would, even if the call returns. */
    synchronized boolean wasStuck() {
        return stuck;
    }

    /** Interrupts the running code, once, if its deadline is not after {@code time}, and returns where it was. */
    StackTraceElement @Nullable [] interruptIfDueBy(long time) {
        Transaction toAbort;
        StackTraceElement[] frames;
        synchronized (this) {
            if (thread == null || interruptedAt != null || time < deadline) {
                return null;
            }
            frames = thread.getStackTrace();
            interruptedAt = frames;
            deadline = context.now();
            thread.interrupt();
            toAbort = transaction;
        }
        if (toAbort != null) {
            toAbort.abort();
        }
        return frames;
    }
}
