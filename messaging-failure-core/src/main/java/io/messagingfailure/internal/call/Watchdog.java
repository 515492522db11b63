package io.messagingfailure.internal.call;

import io.messagingfailure.HandlerTimeoutException;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.Transaction;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Times the application's code on one thread, and interrupts it when its time is up. Another thread checks it. */
public final class Watchdog {

    private static final long MIN_GRACE_MILLIS = 1_000;
    private static final long MAX_GRACE_MILLIS = 30_000;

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

    /** Starts to time the current thread. */
    public Watch watch() {
        Watch watch = new Watch();
        watch.start(null);
        current = watch;
        return watch;
    }

    /** Whether the application's code is running. */
    public boolean isTiming() {
        Watch watch = current;
        return watch != null && watch.deadline != Long.MAX_VALUE;
    }

    /** Interrupts code whose deadline is not after {@code time}, and returns whether it has ignored that for long. */
    public boolean check(long time) {
        Watch watch = current;
        return watch != null && watch.check(time);
    }

    /** One stay in the application's code. */
    public final class Watch {

        private final Thread thread = Thread.currentThread();
        private @Nullable Transaction transaction;
        private volatile long deadline = Long.MAX_VALUE;
        private volatile StackTraceElement @Nullable [] interruptedAt;

        /** Restarts the time, and names the transaction to abort when it runs out. */
        public synchronized void start(@Nullable Transaction toAbort) {
            transaction = toAbort;
            deadline = context.now() + timeout.toMillis();
            interruptedAt = null;
        }

        public boolean hasExpired() {
            return interruptedAt != null;
        }

        /**
         * Stops the time, and clears the thread's interrupt, whoever set it.
         *
         * @param thrown what the code threw
         * @return null, or the failure of code that ran out of time, whose stack trace shows where that was
         */
        public synchronized @Nullable Throwable stop(@Nullable Throwable thrown) {
            deadline = Long.MAX_VALUE;
            Thread.interrupted();
            StackTraceElement[] frames = interruptedAt;
            if (frames == null) {
                return null;
            }
            Throwable failure = new HandlerTimeoutException(timeout);
            failure.setStackTrace(frames);
            if (thrown != null) {
                failure.addSuppressed(thrown);
            }
            return failure;
        }

        private boolean check(long time) {
            StackTraceElement[] frames;
            Transaction toAbort;
            synchronized (this) {
                if (deadline == Long.MAX_VALUE || time < deadline) {
                    return false;
                } else if (hasExpired()) {
                    return true;
                }
                frames = thread.getStackTrace();
                interruptedAt = frames;
                deadline = context.now() + Math.max(MIN_GRACE_MILLIS, Math.min(timeout.toMillis(), MAX_GRACE_MILLIS));
                thread.interrupt();
                toAbort = transaction;
            }
            if (time != Long.MAX_VALUE) {
                context.error("interrupts " + what + ", which ran past messaging.batch.timeout ("
                        + LaneContext.text(timeout) + ")" + Failures.lines(frames));
            }
            if (toAbort != null) {
                toAbort.abort();
            }
            return false;
        }
    }
}
