package io.messagingfailure.internal.lane;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.call.Flights;
import io.messagingfailure.internal.call.Lookahead;
import io.messagingfailure.internal.call.Watchdog;
import io.messagingfailure.internal.failure.Diagnosis;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.LaneContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What other threads see of a lane: whether its thread is getting anywhere, and what they can do if it is not. */
public final class Vigil {

    /** The store's statements have their own timeouts. A lane that is busy for this long without a call is stuck. */
    private static final long OWN_WORK_MILLIS = 300_000;

    /** A lane that gets nowhere for this share of the timeout, and at least this long, says so. */
    private static final int SLOW_SHARE = 6;

    private static final long SLOW_MILLIS = 50_000;

    private final LaneContext context;
    private final Watchdog watchdog;
    private final Lookahead lookahead;
    private final Flights flights;
    private final long timeoutMillis;
    private final long slowMillis;
    private volatile long aliveAt;
    private volatile boolean slow;
    private volatile long progressedAt;
    private volatile @Nullable String failure;
    private volatile @Nullable Failure diagnosed;

    Vigil(LaneContext context, Watchdog watchdog, Lookahead lookahead, Flights flights) {
        this.flights = flights;
        this.context = context;
        this.watchdog = watchdog;
        this.lookahead = lookahead;
        this.timeoutMillis = context.settings().timeout().toMillis();
        this.aliveAt = context.now();
        this.progressedAt = aliveAt;
        this.slowMillis = Math.max(SLOW_MILLIS, timeoutMillis / SLOW_SHARE);
    }

    void stepBegins() {
        aliveAt = context.now();
    }

    /** A message has reached its end, or the lane has had nothing to do. */
    void progressed() {
        progressedAt = context.now();
        failure = null;
    }

    /** A call has failed, or the decoding of a record. */
    void failed(Throwable cause) {
        failure = Failures.summary(cause);
        // A stack trace is costly, and only a lane that has long been getting nowhere is asked for one.
        boolean stalling = context.now() - progressedAt >= slowMillis / 2;
        diagnosed = stalling ? new Diagnosis(cause, context.clock().instant()).full() : null;
    }

    /** The latest failure of a lane that gets nowhere. */
    @Nullable
    Failure cause() {
        return failure == null ? null : diagnosed;
    }

    /** Interrupts code whose time is up. Returns whether the lane is stuck, in such code or in the store. */
    public boolean check() {
        long now = context.now();
        long running = watchdog.runningMillis(now);
        aliveAt = running >= 0 ? now : aliveAt;
        Watchdog slowest = watchdog;
        boolean stuck = false;
        for (Watchdog worker : flights.watchdogs()) {
            long millis = worker.runningMillis(now);
            slowest = millis > running ? worker : slowest;
            running = Math.max(running, millis);
            stuck |= worker.check(now);
        }
        boolean wasSlow = slow;
        slow = running >= slowMillis;
        if (slow && !wasSlow) {
            context.warn("has waited " + running / 1_000 + " s for a call" + slowest.frames());
        }
        lookahead.check(now);
        return watchdog.check(now) || stuck || now - aliveAt >= Math.max(OWN_WORK_MILLIS, timeoutMillis);
    }

    /** What to say instead of RUNNING while calls take long and get nowhere, or null. */
    @Nullable
    String stall() {
        String cause = failure;
        if (context.now() - progressedAt < slowMillis) {
            return null;
        } else if (slow) {
            return "A call has not returned, and the log says where it is. It is interrupted after "
                    + LaneContext.text(context.settings().timeout()) + " (messaging.batch.timeout)";
        }
        return cause != null ? "Its calls take long, and all of them fail: " + cause : null;
    }

    /** Gives up the thread if it ignores its interrupt. Returns whether it did; another must then step the lane. */
    public boolean abandonThread() {
        return watchdog.check(context.now()) && watchdog.abandon();
    }

    /** Gives up at most so many workers that ignore their interrupt, and returns them. The lane goes on without them. */
    public List<Thread> abandonWorkers(int most) {
        return flights.abandon(most);
    }

    public boolean isWorker(Thread thread) {
        return flights.watchdogs().stream().anyMatch(worker -> thread.equals(worker.thread()));
    }

    /** Where a worker is that ignores its interrupt, for a log, or null if none does. */
    public @Nullable String stuckWorker() {
        return flights.watchdogs().stream()
                .filter(worker -> worker.check(context.now()))
                .findAny()
                .map(Watchdog::frames)
                .orElse(null);
    }

    /** Interrupts the calls in progress, and aborts their transactions. */
    public void interrupt() {
        flights.watchdogs().forEach(worker -> worker.check(Long.MAX_VALUE));
        lookahead.check(Long.MAX_VALUE);
        watchdog.check(Long.MAX_VALUE);
    }
}
