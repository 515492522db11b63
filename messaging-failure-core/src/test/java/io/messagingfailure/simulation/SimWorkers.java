package io.messagingfailure.simulation;

import io.messagingfailure.internal.call.Watchdog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/**
 * The threads of parallel calls. They are real, but only one thread of a world runs at a time, and the seed says which.
 * Each gives way wherever it touches the database or the handler, and so does a lane.
 */
final class SimWorkers {

    private static final Executor THREADS = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "simulated-worker");
        thread.setDaemon(true);
        return thread;
    });

    private static final class Worker {
        final Semaphore go = new Semaphore(0);
        final Semaphore back = new Semaphore(0);
        Node node;
        Runnable unstarted;
        long wakeAt;
    }

    private final World world;
    private final List<Worker> waiting = new ArrayList<>();
    private Worker running;

    SimWorkers(World world) {
        this.world = world;
    }

    Executor executorOf(Node node) {
        return call -> {
            Worker worker = new Worker();
            worker.node = node;
            worker.unstarted = call;
            worker.wakeAt = world.clock.millis() + world.workersStartAfter.toMillis();
            waiting.add(worker);
        };
    }

    boolean isWorker() {
        return running != null;
    }

    /** Lets others go first, perhaps. */
    void interleave() {
        if (world.setup.parallelism > 1 && world.random.nextBoolean()) {
            spend(world.random.nextInt(2));
            runDue();
        }
    }

    /** Lets time pass. A worker waits it out beside the others, and anybody else moves the clock. */
    void spend(long millis) {
        Worker worker = running;
        if (worker == null) {
            world.clock.advance(millis);
            return;
        }
        worker.wakeAt = world.clock.millis() + millis;
        waiting.add(worker);
        worker.back.release();
        worker.go.acquireUninterruptibly();
        if (worker.node.dead) {
            throw new Node.Death();
        }
    }

    /** Runs the workers whose time has come, each until it gives way. Returns whether there were any. */
    boolean runDue() {
        if (running != null || waiting.isEmpty()) {
            return false;
        }
        List<Worker> due = new ArrayList<>(waiting);
        due.removeIf(worker -> worker.wakeAt > world.clock.millis());
        waiting.removeIf(worker -> worker.wakeAt <= world.clock.millis());
        Collections.shuffle(due, world.random);
        due.forEach(this::resume);
        return !due.isEmpty();
    }

    private void resume(Worker worker) {
        Runnable call = worker.unstarted;
        worker.unstarted = null;
        running = worker;
        if (call == null) {
            worker.go.release();
        } else {
            THREADS.execute(() -> {
                try {
                    call.run();
                } catch (Watchdog.AbandonedError e) {
                    world.abandonedThreads++;
                } finally {
                    worker.back.release();
                }
            });
        }
        worker.back.acquireUninterruptibly();
        running = null;
    }

    long nextAt() {
        return waiting.stream().mapToLong(worker -> worker.wakeAt).min().orElse(Long.MAX_VALUE);
    }
}
