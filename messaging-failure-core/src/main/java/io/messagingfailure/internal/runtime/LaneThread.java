package io.messagingfailure.internal.runtime;

import io.messagingfailure.internal.call.Watchdog;
import io.messagingfailure.internal.lane.Lane;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.StopException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The thread of one lane, with its consumer. */
final class LaneThread {

    private static final Log log = LogFactory.getLog(HandlerRunner.class);

    private static final long STOPPING_MILLIS = 100;

    private final LaneFactory.Parts parts;
    private final String name;
    private volatile Thread thread;
    private final Semaphore wakeUps = new Semaphore(0);
    private volatile boolean running = true;
    private volatile @Nullable StopException stop;

    LaneThread(String name, LaneFactory.Parts parts) {
        this.parts = parts;
        this.name = name;
        this.thread = newThread();
    }

    private Thread newThread() {
        Thread made = new Thread(this::run, name);
        // A handler that is stuck must not keep the process from ending.
        made.setDaemon(true);
        return made;
    }

    /** Goes on with a new thread if this one ignores its interrupt, and returns the one that it leaves behind. */
    @Nullable
    Thread replaceThread() {
        Thread old = thread;
        if (!parts.lane().vigil().abandonThread()) {
            return null;
        }
        old.setName(name + "-abandoned");
        thread = newThread();
        thread.start();
        return old;
    }

    void start() {
        parts.lane().onWork(this::wake);
        parts.feed().start(this::wake);
        thread.start();
    }

    Lane lane() {
        return parts.lane();
    }

    List<Partition> assigned() {
        return parts.feed().assigned();
    }

    void wake() {
        if (wakeUps.availablePermits() == 0) {
            wakeUps.release();
        }
    }

    /** Why the lane or its consumer has stopped by itself, or null. */
    @Nullable
    StopException failure() {
        String consumerFailure = parts.feed().failure();
        return stop != null || consumerFailure == null ? stop : new StopException(consumerFailure, false);
    }

    boolean isAlive() {
        return thread.isAlive();
    }

    /** Whether a handler is stopping its own lane, which could never wait for that call. */
    boolean isCurrent() {
        return Thread.currentThread().equals(thread) || parts.lane().vigil().isWorker(Thread.currentThread());
    }

    String frames() {
        return Objects.requireNonNullElseGet(
                parts.lane().vigil().stuckWorker(), () -> Failures.lines(thread.getStackTrace()));
    }

    void beginStop() {
        running = false;
        parts.lane().beginStop();
        parts.feed().beginStop();
        wake();
    }

    /** Waits for the thread to end, at most until {@code deadline} of {@link System#nanoTime()}. */
    void join(long deadline) {
        try {
            TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    void leaveGroup(boolean stuck) {
        if (stuck) {
            parts.lane().giveUp();
        }
        parts.feed().stop(stuck);
    }

    private void run() {
        try {
            while (goesOn()) {
                long millis = step();
                if (millis > 0 && goesOn()) {
                    await(millis);
                }
            }
        } catch (Watchdog.AbandonedError e) {
            return;
        } catch (RuntimeException | Error e) {
            stop = new StopException("The lane failed with " + Failures.summary(e), false);
        }
        try {
            parts.lane().close();
        } finally {
            parts.cleanUp().run();
        }
    }

    private boolean goesOn() {
        return (running && stop == null) || parts.lane().awaitsCalls();
    }

    private long step() {
        try {
            return parts.lane().step();
        } catch (StopException e) {
            stop = Objects.requireNonNullElse(stop, e);
            parts.lane().beginStop();
            return STOPPING_MILLIS;
        }
    }

    private void await(long millis) {
        try {
            if (wakeUps.tryAcquire(millis, TimeUnit.MILLISECONDS)) {
                wakeUps.drainPermits();
            }
        } catch (InterruptedException e) {
            log.debug("A lane ignores an interrupt that was meant for its handler", e);
        }
    }
}
