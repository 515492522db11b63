package io.messagingfailure.internal.lane;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Cut;
import io.messagingfailure.internal.batch.Judgement;
import io.messagingfailure.internal.call.Caller;
import io.messagingfailure.internal.call.Flights;
import io.messagingfailure.internal.call.Lookahead;
import io.messagingfailure.internal.call.Watchdog;
import io.messagingfailure.internal.call.Workers;
import io.messagingfailure.internal.failure.FailureRatioBreaker;
import io.messagingfailure.internal.failure.Judge;
import io.messagingfailure.internal.failure.OutageGuard;
import io.messagingfailure.internal.failure.Quarantine;
import io.messagingfailure.internal.failure.QuarantineGate;
import io.messagingfailure.internal.intake.Chooser;
import io.messagingfailure.internal.intake.Claims;
import io.messagingfailure.internal.intake.InboxIndex;
import io.messagingfailure.internal.intake.Intake;
import io.messagingfailure.internal.intake.ReplayFeed;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LostException;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.StopException;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.settle.DeadLetterWriter;
import io.messagingfailure.internal.settle.FateCounts;
import io.messagingfailure.internal.settle.Leftovers;
import io.messagingfailure.internal.settle.Overtaking;
import io.messagingfailure.internal.settle.Settler;
import io.messagingfailure.internal.settle.Unsealed;
import org.jspecify.annotations.Nullable;

/**
 * Works through the partitions of one consumer. It never sleeps: whoever owns its thread calls {@link #step()} and
 * waits as long as that says, or until a record or a request arrives. Other threads may ask how it is doing, call
 * {@link #beginStop()} and {@link #giveUp()}, and use its {@link #vigil()}.
 */
public final class Lane {

    private static final long MAX_WAIT_MILLIS = 1_000;

    /** A quiet partition passes the fence this often, so that a restored database is noticed without traffic. */
    private static final long FENCE_MILLIS = 30_000;

    private final LaneContext context;
    private final Claims claims = new Claims();
    private final InboxIndex inbox = new InboxIndex();
    private final OutageGuard guard;
    private final Watchdog watchdog;
    private final Lookahead lookahead;
    private final DeadLetterWriter writer;
    private final Settler settler;
    private final Intake intake;

    private final Chooser chooser;
    private final Vigil vigil;
    private final Ownership ownership;
    private final Pipeline pipeline;
    private final LaneBackoff backoff;
    private final Bypasses bypasses;
    private final Workers.Account workers;
    private final Flights flights;
    private final ParallelCalls parallel;
    private final Requests requests;
    private final LaneStatus statuses;

    private @Nullable Batch batch;

    private long fenceAt;
    private int endings;
    private volatile Status status = Status.RUNNING;
    private volatile @Nullable Failure heldFor;
    private volatile boolean cannotRead;
    private volatile boolean stopping;
    private volatile boolean stuck;
    private volatile Runnable wake = () -> {};

    /**
     * @param breaker shared by the handler's lanes
     * @param gate shared by all lanes of the process
     * @param sharedWorkers shared by the handler's lanes, with at least a place for each
     */
    public Lane(LaneContext context, FailureRatioBreaker breaker, QuarantineGate gate, Workers sharedWorkers) {
        this.context = context;
        guard = new OutageGuard(context, inbox);
        watchdog = new Watchdog(context, "a call");
        lookahead = new Lookahead(context);
        backoff = new LaneBackoff(context, breaker);
        writer = new DeadLetterWriter(context, watchdog);
        intake = new Intake(context, claims, inbox);
        ReplayFeed replays = new ReplayFeed(intake);
        Quarantine quarantine = new Quarantine(context.settings());
        settler = new Settler(
                context,
                claims,
                inbox,
                guard,
                quarantine,
                new Overtaking(context),
                new Unsealed(),
                writer,
                replays,
                new FateCounts(context, breaker));
        chooser = new Chooser(intake, guard, replays);
        bypasses = new Bypasses(context, settler, backoff);
        workers = sharedWorkers.open(() -> wake.run());
        flights = new Flights(context, workers, () -> wake.run());
        vigil = new Vigil(context, watchdog, lookahead, flights);
        Judge judge = new Judge(context, guard);
        Decoding decoding = new Decoding(context, judge, guard, watchdog, vigil, () -> stopping, new Unfinished());
        Planning planning = new Planning(
                context, settler, judge, decoding, new Strikes(settler, quarantine), lookahead, () -> stopping);
        Calling calling = new Calling(context, judge, vigil, () -> stopping);
        parallel = new ParallelCalls(planning, calling, bypasses, gate, workers, flights);
        pipeline = new Pipeline(planning, calling, new Caller(context, watchdog), parallel, gate);
        ownership = new Ownership(settler, new Leftovers(context, writer), this::dropWork);
        requests = new Requests(context, chooser, backoff, ownership, replays);
        statuses = new LaneStatus(requests, backoff, intake, guard);
    }

    /** Says what to run, on any thread, when a parallel call has ended or a worker has become free. */
    public void onWork(Runnable wakeThread) {
        wake = wakeThread;
    }

    /**
     * Does the next piece of work, which has at most one call of the handler, or one {@link CallSeries}.
     *
     * @return the milliseconds until there may be more, at most a second; 0 if there is more now
     * @throws StopException if the lane must stop; call {@link #close()} then
     * @throws Watchdog.AbandonedError if another thread has taken over meanwhile
     */
    public long step() {
        long began = context.now();
        long nextAt = 0;
        vigil.stepBegins();
        try {
            watchdog.takeOver();
            parallel.collect();
            ownership.release(parallel.windDown(context.source().revoked()));
            nextAt = context.now() < backoff.storeUntil() ? backoff.storeUntil() : work();
        } catch (LostException lost) {
            context.info(lost.getMessage() + ", and claims " + lost.partitions + " again if it can");
            ownership.abandon(lost.partitions);
            backoff.lost(lost);
        } catch (StopException | Watchdog.AbandonedError e) {
            throw e;
        } catch (StoreException e) {
            int messages = abandonAll();
            if (!stopping) {
                backoff.storeFailed(e, messages);
            }
        } catch (RuntimeException | Error e) {
            abandonAll();
            context.error("failed in its own work: " + Failures.summaryWithFrames(e));
            backoff.backOff("The lane failed with " + e.getClass().getName());
        }
        long now = context.now();
        if (guard.endings() != endings) {
            endings = guard.endings();
            vigil.progressed();
        }
        status = statuses.at(now);
        heldFor = status.state() != HandlerState.RUNNING && guard.isEngaged() ? guard.lastFailure() : null;
        cannotRead = status.state() == HandlerState.PAUSED && context.source().obstacle() != null;
        nextAt = nextAt > now ? Math.min(nextAt, parallel.rest(began)) : nextAt;
        return Math.max(0, Math.min(nextAt - now, MAX_WAIT_MILLIS));
    }

    /** Returns when there may be more work. */
    private long work() {
        ownership.claimAssigned();
        long now = context.now();
        batch = batch == null || batch.open().isEmpty() ? null : batch;
        fenceAt = requests.follow(batch) ? 0 : fenceAt;
        boolean paused = requests.forbidWork();
        boolean waits = now < backoff.handlerUntil();
        guard.tick(now, paused || waits, batch != null || !parallel.isIdle() || inbox.hasHeads());
        if (now >= fenceAt) {
            fenceAt = now + FENCE_MILLIS;
            settler.storePositions();
            writer.fenced(now);
        }
        parallel.settleDue(now, !paused && !waits && !stopping);
        boolean moved = writer.step(now, false) || settler.replays().isDropping();
        if (paused || waits) {
            vigil.progressed();
            moved |= batch != null && pipeline.withdraw(batch);
        }
        if (paused || stopping) {
            return rest(now, moved, Long.MAX_VALUE);
        }
        if (!waits && parallel.advance(now)) {
            return 0;
        }
        boolean chooses = batch == null && !waits && parallel.needsBatch();
        Batch current = !chooses ? batch : parallel.hasProbe() ? chooser.nextWork(now) : chooser.next(now);
        if (current != null && current.purpose == Batch.Purpose.PARK) {
            return park(current);
        } else if (current != null && !waits && now >= current.notBefore()) {
            return advance(current);
        }
        boolean intakeOnly = context.settings().inboxAlways() && (current != null || waits || guard.isSuspended());
        Batch parked = intakeOnly ? intake.fromKafka(intake.room(), Batch.Purpose.PARK) : null;
        if (parked != null) {
            return park(parked);
        } else if (waits || current != null) {
            return rest(now, moved, Math.max(backoff.handlerUntil(), current == null ? 0 : current.notBefore()));
        }
        if (chooses) {
            statuses.foundNoWork(now);
        }
        if (!chooses || !parallel.isIdle()) {
            return rest(
                    now,
                    moved,
                    !chooses ? Long.MAX_VALUE : parallel.hasProbe() ? chooser.nextWorkAt() : chooser.nextAt(now));
        }
        backoff.idle(now);
        vigil.progressed();
        if (!guard.isSuspended()
                && context.source().buffered() == 0
                && settler.quarantine().caughtUp(now)) {
            settler.storePositions();
        }
        return rest(now, moved, chooser.nextAt(now));
    }

    private long park(Batch parked) {
        settler.settle(parked, Cut.of(parked, message -> true));
        return 0;
    }

    private long advance(Batch current) {
        batch = current;
        Judgement.Bypass bypass = pipeline.advance(current);
        if (bypass == null && parallel.isIdle()) {
            backoff.advanced(current.open().isEmpty());
        } else if (bypass != null && !stopping) {
            bypasses.met(current, bypass);
        }
        return 0;
    }

    private long rest(long now, boolean moved, long until) {
        return moved || writer.step(now, flights.isEmpty()) ? 0 : Math.min(until, writer.nextAt());
    }

    private void dropWork(Partition partition) {
        if (batch != null) {
            batch.drop(message -> message.partition.equals(partition));
        }
        parallel.forget(partition);
    }

    private int abandonAll() {
        int messages = batch == null ? 0 : batch.open().size();
        batch = null;
        ownership.abandon(claims.partitions());
        return messages;
    }

    public Status status() {
        Status last = status;
        String stall = last.equals(Status.RUNNING) ? vigil.stall() : null;
        return stall == null ? last : new Status(HandlerState.PAUSED, stall);
    }

    /** The failure behind a state other than RUNNING, with its messages and its stack trace, if a failure is. */
    public @Nullable Failure cause() {
        Failure backedOff = backoff.cause();
        Failure held = heldFor;
        return backedOff != null ? backedOff : held != null ? held : vigil.stall() == null ? null : vigil.cause();
    }

    /** Whether something has kept it from reading Kafka for a while. */
    public boolean cannotRead() {
        return cannotRead;
    }

    public Vigil vigil() {
        return vigil;
    }

    /** Its thread is stuck. If that ever returns, the lane leaves everything as a crash would. */
    public void giveUp() {
        stuck = true;
        workers.close();
    }

    /** From now on no call starts, and a call that fails blames nobody. */
    public void beginStop() {
        stopping = true;
    }

    /** Whether it needs further steps before it can be closed in good order, since parallel calls are in flight. */
    public boolean awaitsCalls() {
        return !stuck && !flights.isEmpty();
    }

    /** Stores the dead letters that are on their way and releases the partitions, unless the lane was given up. */
    public void close() {
        lookahead.end();
        workers.close();
        if (!stuck) {
            writer.flush();
            ownership.release(claims.partitions());
        }
    }
}
