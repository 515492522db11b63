package io.messagingfailure.internal.runtime;

import static java.time.Duration.ofSeconds;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.lane.Vigil;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.StopException;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.port.StoredTrace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * Runs the lanes of one handler. It is their watchdog, reads operators' requests for them once a second, and stops
 * them all when one cannot go on, which hands their partitions to other instances.
 */
public final class HandlerRunner {

    private static final Log log = LogFactory.getLog(HandlerRunner.class);

    private static final long WATCH_MILLIS = 100;
    private static final long CONTROL_MILLIS = 1_000;
    /** A new reason for the same state is logged at most this often. */
    private static final Duration REASON_INTERVAL = ofSeconds(30);

    private static final Duration INTERRUPT_GRACE = ofSeconds(2);

    private final HandlerInfo info;
    private final int concurrency;
    private final LaneFactory factory;
    private final Supplier<Control> controlReader;
    private final BiConsumer<Status, Status> onChange;
    private final Runnable stopApplication;
    private final Object controlLock = new Object();
    private final AbandonedThreads abandoned;

    private volatile List<LaneThread> lanes = List.of();
    private volatile @Nullable Control control;
    private volatile Status status = Status.NOT_STARTED;
    private volatile @Nullable Failure cause;
    private volatile boolean stopping;
    private volatile @Nullable Long interruptAt;
    private volatile String controlProblem = "";
    private String loggedReason = "";
    private long loggedAt;
    private boolean awaitingStore;
    private @Nullable ScheduledExecutorService supervisor;
    private @Nullable LaneThread stuck;
    private long resumesAtStop;

    /**
     * @param controlReader may throw {@link StoreException}
     * @param onChange gets the status before and after each change of state
     */
    public HandlerRunner(
            HandlerInfo info,
            int concurrency,
            int parallelism,
            LaneFactory factory,
            Supplier<Control> controlReader,
            BiConsumer<Status, Status> onChange,
            Runnable stopApplication) {
        this.info = info;
        this.concurrency = concurrency;
        this.factory = factory;
        this.controlReader = controlReader;
        this.onChange = onChange;
        this.stopApplication = stopApplication;
        this.abandoned = new AbandonedThreads(subject(), parallelism);
    }

    public HandlerInfo info() {
        return info;
    }

    /** The state in this instance, at most a tenth of a second old. */
    public Status status() {
        return status;
    }

    /** The failure behind that state, if a failure is. Its messages may quote a payload. */
    public @Nullable Failure cause() {
        return cause;
    }

    /** Whether something has kept one of its lanes from reading Kafka for a while. */
    public boolean cannotRead() {
        return lanes.stream().anyMatch(lane -> lane.lane().cannotRead());
    }

    /** Whether each lane that runs is in this state. */
    public boolean allLanesAre(HandlerState state) {
        return lanes.stream().allMatch(lane -> lane.lane().status().state() == state);
    }

    /** The partitions of this instance. */
    public List<Partition> assigned() {
        return lanes.stream().flatMap(lane -> lane.assigned().stream()).toList();
    }

    /** Starts the lanes, unless they have been started. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public synchronized void start() {
        if (supervisor != null) {
            return;
        }
        stopping = false;
        interruptAt = null;
        startLanes();
        // Two threads, so that a database that hangs does not hold up the watchdog.
        CustomizableThreadFactory threads = new CustomizableThreadFactory(info.name() + "-supervisor-");
        supervisor = new ScheduledThreadPoolExecutor(2, threads);
        supervisor.scheduleWithFixedDelay(this::readControl, 0, CONTROL_MILLIS, TimeUnit.MILLISECONDS);
        supervisor.scheduleWithFixedDelay(this::supervise, WATCH_MILLIS, WATCH_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** From now on no call starts, and a call that fails blames nobody. It does not wait. */
    public void beginStop() {
        stopping = true;
        lanes.forEach(LaneThread::beginStop);
    }

    /** Like {@link #beginStop()}, and {@link #stop()} then interrupts the calls that outlast {@code grace}. */
    public void beginStop(Duration grace) {
        interruptAt = System.nanoTime() + grace.toNanos();
        beginStop();
    }

    /** Waits for the calls in progress, each until its own timeout at most, and leaves the group. */
    public synchronized void stop() {
        beginStop();
        if (supervisor != null) {
            supervisor.shutdown();
            supervisor = null;
        }
        stopLanes();
        stuck = null;
        control = null;
        change(Status.NOT_STARTED);
    }

    /** Reads operators' requests now, rather than within a second. */
    public void readControl() {
        try {
            // An older reading that overtook a newer one would look like another request.
            synchronized (controlLock) {
                Control latest = controlReader.get();
                if (!latest.equals(control)) {
                    control = latest;
                    lanes.forEach(LaneThread::wake);
                }
            }
        } catch (RuntimeException | Error e) {
            // Lanes that have read it once go on as they were told, and report a lost database themselves.
            String problem = e instanceof StoreException ? String.valueOf(e.getMessage()) : Failures.summary(e);
            if (control == null && !stopping && !problem.equals(controlProblem)) {
                controlProblem = problem;
                log.error(subject() + " waits for its store. " + problem);
            }
        }
    }

    private synchronized void supervise() {
        try {
            if (stopping) {
                return;
            }
            if (!lanes.isEmpty()) {
                watchLanes();
            } else if (awaitingStore) {
                if (control != null) {
                    startLanes();
                }
            } else if (stuck != null
                    ? abandoned.forgetEnded()
                            || (!stuck.isAlive() && stuck.lane().vigil().stuckWorker() == null)
                    : resumes() != resumesAtStop) {
                stuck = null;
                resumesAtStop = resumes();
                startLanes();
            }
        } catch (RuntimeException | Error e) {
            log.error(subject() + " cannot be supervised: " + Failures.summaryWithFrames(e));
        }
    }

    private void watchLanes() {
        Status worst = Status.RUNNING;
        Failure why = null;
        for (LaneThread lane : lanes) {
            StopException failure = lane.failure();
            if (failure != null) {
                halt(
                        new Status(HandlerState.STOPPED, String.valueOf(failure.getMessage())),
                        lane.lane().cause(),
                        "");
                if (failure.stopsApplication()) {
                    log.error(subject() + " stops the application, as messaging.dead-letter.on-bypass says");
                    stopApplication.run();
                }
                return;
            }
            if (isStuck(lane)) {
                stuck = lane;
                halt(
                        new Status(
                                HandlerState.STUCK,
                                abandoned.areTooMany() ? abandoned.describe() : "The database does not answer"),
                        null,
                        lane.frames());
                return;
            }
            Status own = lane.lane().status();
            if (own.state().compareTo(worst.state()) > 0) {
                worst = own;
                why = lane.lane().cause();
            }
        }
        change(worst, why);
    }

    /** Whether it gets nowhere, even after those of its threads that can be abandoned have been. */
    private boolean isStuck(LaneThread lane) {
        Vigil vigil = lane.lane().vigil();

        return vigil.check() && !abandoned.takeFrom(lane) && vigil.check();
    }

    private void halt(Status why, @Nullable Failure failure, String detail) {
        log.error(subject() + " is " + why.state() + " and gives up its partitions. " + why.reason() + detail);
        resumesAtStop = resumes();
        // Stuck calls can make leaving slow. STOPPED comes after it, since its advice may need an empty group.
        if (why.state() == HandlerState.STUCK) {
            change(why);
        }
        stopLanes();
        change(why, failure);
    }

    private long resumes() {
        Control latest = control;
        return latest == null ? resumesAtStop : latest.resumes();
    }

    private void startLanes() {
        String instance = UUID.randomUUID().toString();
        List<LaneThread> started = new CopyOnWriteArrayList<>();
        lanes = started;
        awaitingStore = false;
        try {
            for (int i = 0; i < concurrency; i++) {
                LaneThread lane =
                        new LaneThread(info.name() + "-lane-" + i, factory.create(i, instance, () -> control));
                started.add(lane);
                lane.start();
            }
        } catch (StoreException e) {
            stopLanes();
            awaitingStore = true;
            change(new Status(HandlerState.PAUSED, String.valueOf(e.getMessage())));
            return;
        } catch (RuntimeException e) {
            stopLanes();
            change(new Status(HandlerState.STOPPED, "Its consumer could not be created: " + Failures.summary(e)));
            throw e;
        }
        change(Status.RUNNING);
    }

    private void stopLanes() {
        List<LaneThread> all = lanes;
        all.forEach(LaneThread::beginStop);
        List<LaneThread> running = new ArrayList<>(all);
        do {
            running.stream()
                    .findFirst()
                    .ifPresent(lane -> lane.join(System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(WATCH_MILLIS)));
            // Each leaves as soon as it can, so that its partitions do not wait for another lane's call.
            for (LaneThread lane : List.copyOf(running)) {
                boolean isStuck = lane.equals(stuck)
                        || (lane.isAlive() && lane.lane().vigil().check() && !abandoned.takeWorkersFrom(lane));
                if (isStuck || !lane.isAlive() || lane.isCurrent()) {
                    lane.leaveGroup(isStuck);
                    running.remove(lane);
                }
            }
        } while (!running.isEmpty() && mayWait());
        running.forEach(lane -> lane.lane().vigil().interrupt());
        long interruptsEnd = System.nanoTime() + INTERRUPT_GRACE.toNanos();
        running.forEach(lane -> lane.join(interruptsEnd));
        running.forEach(lane -> lane.leaveGroup(false));
        lanes = List.of();
    }

    private boolean mayWait() {
        Long deadline = interruptAt;
        return !Thread.currentThread().isInterrupted() && (deadline == null || System.nanoTime() - deadline < 0);
    }

    private void change(Status now) {
        change(now, null);
    }

    private void change(Status now, @Nullable Failure why) {
        Status before = status;
        cause = why;
        status = now;
        boolean changed = now.state() != before.state();
        boolean newReason =
                !now.reason().equals(loggedReason) && System.nanoTime() - loggedAt >= REASON_INTERVAL.toNanos();
        if (changed || newReason) {
            loggedReason = now.reason();
            loggedAt = System.nanoTime();
            String line = subject() + " is " + now.state() + (now.reason().isEmpty() ? "" : ". " + now.reason())
                    + (why == null ? "" : new StoredTrace(why).rootFrames());
            if (now.state() == HandlerState.SUSPENDED || now.state() == HandlerState.PAUSED) {
                log.warn(line);
            } else {
                log.info(line);
            }
        }
        if (changed) {
            onChange.accept(before, now);
        }
    }

    private String subject() {
        return "Handler '" + info.name() + "'";
    }
}
