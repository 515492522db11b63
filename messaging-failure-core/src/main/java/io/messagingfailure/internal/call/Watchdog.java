package io.messagingfailure.internal.call;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.HandlerTimeoutException;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.Transaction;
import java.io.Serial;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Times the application's code on one thread, and interrupts it when its time is up. Another thread checks it. Code
 * that ignores the interrupt can be abandoned: a new thread then takes over, and the old one leaves by an
 * {@link AbandonedError} if it ever returns.
 */
public final class Watchdog {

    /** Unwinds an abandoned thread, which must touch nothing of its lane on the way. */
    public static final class AbandonedError extends Error {

        @Serial
        private static final long serialVersionUID = 1L;

        private AbandonedError() {
            super(null, null, false, false);
        }
    }

    private static final long MIN_GRACE_MILLIS = 1_000;
    private static final long MAX_GRACE_MILLIS = 30_000;
    private static final long STOPPED = Long.MAX_VALUE;

    /** The deadline of code that waits for a connection. Only a shutdown reaches it. */
    private static final long WAITING = STOPPED - 1;

    private final LaneContext context;
    private final String what;
    private final Duration timeout;
    private volatile @Nullable Watch current;

    /** @param what what is timed, as the log names it */
    public Watchdog(LaneContext context, String what) {
        this.context = context;
        this.what = what;
        this.timeout = context.settings().timeout();
    }

    /**
     * Starts to time the current thread.
     *
     * @param ifAbandoned what the thread that takes over does with the timeout's exception
     */
    public Watch watch(@Nullable Runnable abortTransaction, Consumer<Throwable> ifAbandoned) {
        Watch watch = new Watch(ifAbandoned);
        watch.start(abortTransaction);
        current = watch;
        return watch;
    }

    /** For how long the application's code has been running, or -1 if it is not. */
    public long runningMillis(long now) {
        Watch watch = current;
        return watch == null || watch.deadline >= WAITING ? -1 : now - watch.startedAt;
    }

    /** The thread that it has last watched. */
    public @Nullable Thread thread() {
        Watch watch = current;
        return watch == null ? null : watch.thread;
    }

    /** Where the watched thread is, for a log. */
    public String frames() {
        Watch watch = current;
        return watch == null ? "" : Failures.lines(watch.thread.getStackTrace());
    }

    /** Interrupts code whose deadline is not after {@code time}, and returns whether it has ignored that for long. */
    public boolean check(long time) {
        Watch watch = current;
        return watch != null && watch.check(time);
    }

    /** Gives up code that has been interrupted and is still running, and returns whether there was any. */
    public boolean abandon() {
        Watch watch = current;
        return watch != null && watch.abandon();
    }

    /** Finishes, on the current thread, what an abandoned one has left. */
    public void takeOver() {
        Watch watch = current;
        if (watch != null && watch.abandoned) {
            current = null;
            watch.ifAbandoned.accept(watch.timeoutException());
        } else if (watch != null && watch.deadline != STOPPED) {
            // An error of the lane's own has skipped the stop, and a thread that is at work must never be abandoned.
            watch.stop(null);
        }
    }

    /** One stay in the application's code. */
    public final class Watch implements Transaction.Waiting {

        private final Thread thread = Thread.currentThread();
        private final Consumer<Throwable> ifAbandoned;
        private @Nullable Runnable abort;
        private volatile long startedAt;
        private volatile long deadline = STOPPED;
        private volatile StackTraceElement @Nullable [] interruptedAt;
        private volatile boolean abandoned;
        private long waitingSince;

        private Watch(Consumer<Throwable> ifAbandoned) {
            this.ifAbandoned = ifAbandoned;
        }

        /** Restarts the time after {@link #stop}, and says how to abort the transaction when it runs out. */
        public synchronized void start(@Nullable Runnable abortTransaction) {
            abort = abortTransaction;
            startedAt = context.now();
            deadline = startedAt + timeout.toMillis();
            interruptedAt = null;
        }

        /** The time in which the code waits for a connection does not count. */
        @Override
        public synchronized void waitBegins() {
            if (deadline != STOPPED && !hasExpired()) {
                waitingSince = context.now();
                deadline = WAITING;
            }
        }

        @Override
        public synchronized void waitEnds() {
            if (deadline == WAITING) {
                startedAt += context.now() - waitingSince;
                deadline = startedAt + timeout.toMillis();
            }
        }

        public boolean hasExpired() {
            return interruptedAt != null;
        }

        /**
         * Stops the time, and clears the thread's interrupt, whoever set it.
         *
         * @param thrown what the code threw
         * @return null, or the failure of code that ran out of time, whose stack trace shows where that was
         * @throws AbandonedError if another thread has taken over
         */
        public synchronized @Nullable Throwable stop(@Nullable Throwable thrown) {
            deadline = STOPPED;
            Thread.interrupted();
            if (abandoned) {
                throw new AbandonedError();
            }
            Throwable failure = hasExpired() ? timeoutException() : null;
            if (failure != null && thrown != null) {
                failure.addSuppressed(thrown);
            }
            return failure;
        }

        private Throwable timeoutException() {
            Throwable failure = new HandlerTimeoutException(timeout);
            failure.setStackTrace(requireNonNull(interruptedAt));
            return failure;
        }

        private synchronized boolean abandon() {
            if (deadline == STOPPED || !hasExpired()) {
                return false;
            }
            abandoned = true;
            deadline = STOPPED;
            return true;
        }

        private boolean check(long time) {
            StackTraceElement[] frames;
            Runnable toAbort;
            synchronized (this) {
                if (deadline == STOPPED || time < deadline) {
                    return false;
                } else if (hasExpired()) {
                    return true;
                }
                frames = thread.getStackTrace();
                interruptedAt = frames;
                deadline = context.now() + Math.max(MIN_GRACE_MILLIS, Math.min(timeout.toMillis(), MAX_GRACE_MILLIS));
                thread.interrupt();
                toAbort = abort;
            }
            if (time != Long.MAX_VALUE) {
                context.error("interrupts " + what + ", which ran past messaging.batch.timeout ("
                        + LaneContext.text(timeout) + ")" + Failures.lines(frames));
            }
            if (toAbort != null) {
                toAbort.run();
            }
            return false;
        }
    }
}
