package io.messagingfailure.internal.call;

import io.messagingfailure.internal.port.LaneContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;

/** A lane's calls that run on {@link Workers}. What comes of each is handed back to the lane's thread. */
public final class Flights {

    private final LaneContext context;
    private final Workers.Account workers;
    private final Runnable wakeLane;

    /** One for each call that has not landed, the oldest first. */
    private final Queue<Watchdog> watchdogs = new ConcurrentLinkedQueue<>();

    private final Queue<Runnable> landings = new ConcurrentLinkedQueue<>();

    public Flights(LaneContext context, Workers.Account workers, Runnable wakeLane) {
        this.context = context;
        this.workers = workers;
        this.wakeLane = wakeLane;
    }

    /**
     * Starts a call in the place that the lane has reserved.
     *
     * @param call runs on a worker, and returns what the lane's thread is to do then
     * @param ifThrown is given what that threw, on the lane's thread
     */
    public void start(Function<Caller, Runnable> call, Consumer<Throwable> ifThrown) {
        Watchdog watchdog = new Watchdog(context, "a call");
        Runnable flight = () -> {
            try {
                handBack(watchdog, call.apply(new Caller(context, watchdog)));
            } catch (Watchdog.AbandonedError e) {
                throw e;
            } catch (RuntimeException | Error e) {
                handBack(watchdog, () -> ifThrown.accept(e));
            }
        };
        watchdogs.add(watchdog);
        try {
            workers.run(flight);
        } catch (RuntimeException | Error noThread) {
            handBack(watchdog, () -> ifThrown.accept(noThread));
        }
    }

    private void handBack(Watchdog watchdog, Runnable landing) {
        landings.add(() -> {
            watchdogs.remove(watchdog);
            workers.ended();
            landing.run();
        });
        wakeLane.run();
    }

    /** Does, on the lane's thread, what the calls that have ended leave to do. */
    public void land() {
        for (Runnable landing = landings.poll(); landing != null; landing = landings.poll()) {
            landing.run();
        }
    }

    public boolean isEmpty() {
        return watchdogs.isEmpty();
    }

    /** Any thread may check them. */
    public Collection<Watchdog> watchdogs() {
        return watchdogs;
    }

    /** Gives up at most so many calls that ignore their interrupt, and returns their threads. Another thread calls it. */
    public List<Thread> abandon(int most) {
        List<Thread> threads = new ArrayList<>();
        for (Watchdog watchdog : watchdogs) {
            Thread thread = watchdog.thread();
            if (threads.size() < most && thread != null && watchdog.check(context.now()) && watchdog.abandon()) {
                threads.add(thread);
                handBack(watchdog, watchdog::takeOver);
            }
        }
        return threads;
    }
}
