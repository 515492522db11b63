package io.messagingfailure.internal.lane;

import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Cut;
import io.messagingfailure.internal.batch.Judgement;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.batch.Verdict;
import io.messagingfailure.internal.call.Lookahead;
import io.messagingfailure.internal.call.Watchdog;
import io.messagingfailure.internal.failure.FailureRatioBreaker;
import io.messagingfailure.internal.failure.OutageGuard;
import io.messagingfailure.internal.failure.Quarantine;
import io.messagingfailure.internal.failure.QuarantineGate;
import io.messagingfailure.internal.intake.Claims;
import io.messagingfailure.internal.intake.InboxIndex;
import io.messagingfailure.internal.intake.Intake;
import io.messagingfailure.internal.intake.Probing;
import io.messagingfailure.internal.intake.Scheduler;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.LostException;
import io.messagingfailure.internal.port.StopException;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.settle.DeadLetterWriter;
import io.messagingfailure.internal.settle.Leftovers;
import io.messagingfailure.internal.settle.Overtaking;
import io.messagingfailure.internal.settle.Settler;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Works through the partitions of one consumer. It never sleeps: whoever owns its thread calls {@link #step()} and
 * waits as long as that says, or until a record or a request arrives. Other threads may call {@link #status()},
 * {@link #watch()}, {@link #beginStop()} and {@link #interrupt()}.
 */
public final class Lane {

    private static final long MAX_WAIT_MILLIS = 1_000;

    /** A quiet partition passes the fence this often, so that a restored database is noticed without traffic. */
    private static final long FENCE_MILLIS = 30_000;

    /** The store's statements are not interrupted, but one that takes this long is on a connection that has died. */
    private static final long OWN_WORK_MILLIS = 300_000;

    private final LaneContext context;
    private final Claims claims = new Claims();
    private final InboxIndex inbox = new InboxIndex();
    private final OutageGuard guard;
    private final Watchdog watchdog;
    private final Lookahead lookahead;
    private final DeadLetterWriter writer;
    private final Settler settler;
    private final Intake intake;
    private final Scheduler scheduler;
    private final Probing probing;
    private final Ownership ownership;
    private final Pipeline pipeline;
    private final LaneBackoff backoff;

    private @Nullable Batch batch;
    private @Nullable Control control;
    private long revision;
    private long fenceAt;
    private volatile long aliveAt;
    private volatile Status status = Status.RUNNING;
    private volatile boolean stopping;
    private volatile boolean stuck;

    /**
     * @param breaker shared by the handler's lanes
     * @param gate shared by all lanes of the process
     */
    public Lane(LaneContext context, FailureRatioBreaker breaker, QuarantineGate gate) {
        this.context = context;
        aliveAt = context.now();
        guard = new OutageGuard(context);
        watchdog = new Watchdog(context, "a call");
        lookahead = new Lookahead(context);
        backoff = new LaneBackoff(context, breaker);
        writer = new DeadLetterWriter(context, watchdog);
        Quarantine quarantine = new Quarantine(context.settings());
        settler = new Settler(context, claims, inbox, guard, quarantine, new Overtaking(context), writer, breaker);
        intake = new Intake(context, claims, inbox);
        scheduler = new Scheduler(intake, guard);
        probing = new Probing(intake);
        ownership = new Ownership(settler, scheduler, new Leftovers(context, writer));
        pipeline = new Pipeline(settler, gate, watchdog, lookahead, () -> stopping);
    }

    /**
     * Does the next piece of work, which has at most one call of the handler.
     *
     * @return the milliseconds until there may be more, at most a second; 0 if there is more now
     * @throws StopException if the lane must stop; call {@link #close()} then
     */
    public long step() {
        long nextAt = 0;
        aliveAt = context.now();
        try {
            ownership.release(context.source().revoked(), batch);
            nextAt = context.now() < backoff.storeUntil() ? backoff.storeUntil() : work();
        } catch (LostException lost) {
            context.info(lost.getMessage() + ", and claims " + lost.partitions + " again if it can");
            ownership.abandon(lost.partitions, batch);
            backoff.lost(lost);
        } catch (StopException e) {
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
        status = currentStatus(now);
        return Math.max(0, Math.min(nextAt - now, MAX_WAIT_MILLIS));
    }

    /** Returns when there may be more work. */
    private long work() {
        ownership.claimAssigned();
        long now = context.now();
        batch = batch == null || batch.open().isEmpty() ? null : batch;
        boolean paused = followControl();
        boolean waits = now < backoff.handlerUntil();
        if (guard.tick(now, batch != null, paused || waits, inbox.hasHeads()) || now >= fenceAt) {
            fenceAt = now + FENCE_MILLIS;
            settler.storePositions();
        }
        boolean moved = writer.step(now, false);
        if (paused || stopping) {
            return rest(now, moved, Long.MAX_VALUE);
        }
        Batch current = batch != null || waits ? batch : choose(now);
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
        backoff.idle(now);
        if (!guard.isSuspended()
                && context.source().buffered() == 0
                && settler.quarantine().caughtUp(now)) {
            settler.storePositions();
        }
        return rest(now, moved, guard.isSuspended() ? probing.nextAt() : scheduler.nextAt());
    }

    private @Nullable Batch choose(long now) {
        if (!guard.isSuspended()) {
            probing.reset();
            return scheduler.next(now);
        } else if (guard.state().suspendedMillis()
                >= context.settings().releaseAfter().toMillis()) {
            release();
        }
        return probing.next(now);
    }

    private void release() {
        probing.releaseNow();
        guard.restartReleaseClock();
    }

    private long park(Batch parked) {
        settler.settle(parked, Cut.of(parked, message -> true));
        return 0;
    }

    private long advance(Batch current) {
        batch = current;
        guard.tick(context.now(), true, false, true);
        Judgement.Bypass bypass = pipeline.advance(current);
        if (bypass == null) {
            backoff.advanced(current.open().isEmpty());
        } else if (!stopping) {
            context.listener().counted(LaneListener.Count.BYPASSED, bypass.messages());
            if (current.open().stream().anyMatch(Message::isReplay)) {
                putOffReplays(current, scheduler.putOffReplays(bypass.rule()));
            }
            if (!current.open().isEmpty()) {
                backoff.bypassed(bypass.rule());
            }
        }
        return 0;
    }

    /** A bypassed failure must not let replays pause live traffic. Those that have no row simply stay queued. */
    private void putOffReplays(Batch current, long until) {
        List<Message> replays =
                current.open().stream().filter(Message::isReplay).toList();
        if (replays.stream().anyMatch(Message::isStored)) {
            Map<Message, Verdict> verdicts = new HashMap<>();
            replays.forEach(replay ->
                    verdicts.put(replay, new Verdict.Excused(until, replay.row.attempts(), replay.row.failure())));
            current.apply(new Judgement.Decided(verdicts));
            settler.settle(current, Cut.of(current, Message::isReplay));
        } else {
            replays.forEach(replay -> replay.members().forEach(member -> inbox.setTaken(member, false)));
            current.drop(Message::isReplay);
        }
    }

    private long rest(long now, boolean moved, long until) {
        return moved || writer.step(now, true) ? 0 : Math.min(until, writer.nextAt());
    }

    /** Acts on operators' requests, and returns whether the lane must not work. */
    private boolean followControl() {
        Control latest = context.control().get();
        if (latest == null) {
            return true;
        }
        Control before = Objects.requireNonNullElse(control, latest);
        control = latest;
        if (latest.resumes() != before.resumes()) {
            backoff.tryAgainNow();
        }
        if (latest.releases() != before.releases() && guard.isSuspended()) {
            release();
        }
        if (latest.revision() != before.revision()) {
            // This is also how a claimer on another cluster asks for a sign of life.
            fenceAt = 0;
        }
        if (latest.revision() != revision && batch == null) {
            ownership.deadLettersChanged();
            revision = latest.revision();
        }
        return latest.paused();
    }

    private int abandonAll() {
        int messages = batch == null ? 0 : batch.open().size();
        batch = null;
        ownership.abandon(claims.partitions(), null);
        return messages;
    }

    private Status currentStatus(long now) {
        String reason = control != null && control.paused() ? "Paused by an operator" : backoff.reason(now);
        if (reason != null) {
            return new Status(HandlerState.PAUSED, reason);
        } else if (guard.isSuspended() && !claims.positions().isEmpty()) {
            return new Status(HandlerState.SUSPENDED, guard.reason());
        }
        return intake.room() > 0
                ? Status.RUNNING
                : new Status(HandlerState.PAUSED, "The inbox is full (messaging.inbox.max-pending)");
    }

    public Status status() {
        return status;
    }

    /** Interrupts a call whose time is up. Returns whether the lane is stuck, in such a call or in the store. */
    public boolean watch() {
        long now = context.now();
        lookahead.check(now);
        aliveAt = watchdog.isTiming() ? now : aliveAt;
        stuck = watchdog.check(now)
                || stuck
                || now - aliveAt
                        >= Math.max(
                                OWN_WORK_MILLIS, context.settings().timeout().toMillis());
        return stuck;
    }

    /** From now on no call starts, and a call that fails blames nobody. */
    public void beginStop() {
        stopping = true;
    }

    /** Interrupts the call in progress, if there is one, and aborts its transaction. */
    public void interrupt() {
        lookahead.check(Long.MAX_VALUE);
        watchdog.check(Long.MAX_VALUE);
    }

    /** Stores the dead letters that are on their way and releases the partitions, unless the lane was given up. */
    public void close() {
        lookahead.end();
        if (!stuck) {
            writer.flush();
            ownership.release(claims.partitions(), batch);
        }
    }
}
