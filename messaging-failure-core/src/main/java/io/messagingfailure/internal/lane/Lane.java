package io.messagingfailure.internal.lane;

import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.StopException;
import io.messagingfailure.internal.port.StoreException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Works through the partitions of one consumer. It never sleeps: whoever owns its thread calls {@link #step()} and
 * waits as long as that says, or until a record or a request arrives. Other threads may call {@link #status()},
 * {@link #watch()}, {@link #beginStop()} and {@link #interrupt()}.
 */
public final class Lane {

    private static final Log log = LogFactory.getLog(Lane.class);
    private static final long MAX_WAIT_MILLIS = 1_000;

    /** A quiet partition passes the fence this often, so that a restored database is noticed without traffic. */
    private static final long FENCE_MILLIS = 30_000;

    private final LaneContext context;
    private final Claims claims = new Claims();
    private final Inbox inbox;
    private final OutageGuard guard;
    private final Quarantine quarantine;
    private final Watchdog watchdog;
    private final DeadLetterWriter writer;
    private final Settler settler;
    private final Lookahead lookahead;
    private final Intake intake;
    private final Scheduler scheduler;
    private final Probing probing;
    private final Ownership ownership;
    private final Pipeline pipeline;
    private final Waiting waiting;

    private @Nullable Batch batch;
    private @Nullable Control control;
    private long revision;
    private long fenceAt;
    private volatile Status status = Status.RUNNING;
    private volatile boolean stopping;

    public Lane(LaneContext context) {
        this.context = context;
        inbox = new Inbox(context.settings().batchBytes());
        guard = new OutageGuard(context.settings());
        quarantine = new Quarantine(context.settings());
        watchdog = new Watchdog(context);
        waiting = new Waiting(context);
        writer = new DeadLetterWriter(context, watchdog);
        Overtaking overtaking = new Overtaking(context);
        settler = new Settler(context, claims, inbox, guard, quarantine, writer, overtaking);
        lookahead = new Lookahead(context, quarantine);
        intake = new Intake(context, claims, inbox, quarantine, settler, lookahead);
        scheduler = new Scheduler(context, inbox, guard, intake);
        probing = new Probing(context, inbox, guard, intake, settler);
        ownership = new Ownership(context, claims, inbox, guard, quarantine, writer, scheduler, overtaking);
        pipeline = new Pipeline(
                context, inbox, guard, quarantine, settler, watchdog, lookahead, overtaking, () -> stopping);
    }

    /**
     * Does the next piece of work, which has at most one call of the handler.
     *
     * @return the milliseconds until there may be more, at most a second; 0 if there is more now
     * @throws StopException if the lane must stop; call {@link #close()} then
     */
    public long step() {
        long nextAt = 0;
        watchdog.beat();
        try {
            ownership.release(context.source().revoked(), batch);
            nextAt = context.now() < waiting.storeUntil() ? waiting.storeUntil() : work();
        } catch (Settler.Lost lost) {
            log.info(context.subject() + " " + lost.getMessage() + ", and claims " + lost.partitions
                    + " again if it can");
            ownership.abandon(lost.partitions, batch);
            waiting.lost(lost);
        } catch (StopException e) {
            throw e;
        } catch (StoreException e) {
            int messages = abandonAll();
            if (!stopping) {
                waiting.storeFailed(e, messages);
            }
        } catch (RuntimeException | Error e) {
            abandonAll();
            log.error(context.subject() + " failed in its own work: " + Failures.summaryWithFrames(e));
            waiting.backOff("The lane failed with " + e.getClass().getName());
        }
        long now = context.now();
        status = currentStatus(now);
        return Math.max(0, Math.min(nextAt - now, MAX_WAIT_MILLIS));
    }

    /** Returns when there may be more work. */
    private long work() {
        ownership.claimAssigned();
        long now = context.now();
        boolean held = followControl();
        boolean waits = now < waiting.handlerUntil();
        inbox.heads.advanceTo(now);
        inbox.recent.advanceTo(now);
        if (guard.tick(now, batch != null, held || waits) || now >= fenceAt) {
            fenceAt = now + FENCE_MILLIS;
            settler.storePositions();
        }
        if (!guard.isSuspended()) {
            probing.reset();
        }
        boolean moved = writer.step(now, false);
        if (batch != null && batch.open.isEmpty()) {
            batch = null;
        }
        if (held || stopping) {
            return rest(now, moved, Long.MAX_VALUE);
        }
        if (batch == null && !waits) {
            batch = guard.isSuspended() ? probing.next(now) : scheduler.next(now);
            guard.tick(now, batch != null, false);
        }
        Batch current = batch;
        if (current != null && !waits && now >= current.notBefore) {
            advance(current);
            batch = current.open.isEmpty() ? null : current;
            return 0;
        }
        if (context.settings().inboxAlways()
                && (current != null || waits || guard.isSuspended())
                && intake.park(intake.room())) {
            return 0;
        }
        if (waits || current != null) {
            return rest(now, moved, Math.max(waiting.handlerUntil(), current == null ? 0 : current.notBefore));
        }
        waiting.idle(now);
        if (!guard.isSuspended() && context.source().buffered() == 0 && quarantine.caughtUp(now)) {
            settler.storePositions();
        }
        return rest(now, moved, guard.isSuspended() ? probing.nextAt() : scheduler.nextAt());
    }

    private void advance(Batch current) {
        try {
            pipeline.advance(current);
            waiting.advanced(current.open.isEmpty());
        } catch (Bypassed bypassed) {
            if (!stopping) {
                context.listener().counted(LaneListener.Count.BYPASSED, bypassed.messages);
                if (scheduler.deferReplays(current, bypassed)) {
                    waiting.bypassed(bypassed);
                }
            }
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
        if (control != null && latest.resumes() != control.resumes()) {
            waiting.tryAgainNow();
        }
        if (control != null && latest.releases() != control.releases() && guard.isSuspended()) {
            probing.releaseNow();
        }
        if (control != null && latest.revision() != control.revision()) {
            // This is also how a claimer on another cluster asks for a sign of life.
            fenceAt = 0;
        }
        control = latest;
        if (latest.revision() != revision && batch == null) {
            ownership.deadLettersChanged();
            revision = latest.revision();
        }
        return latest.paused();
    }

    private int abandonAll() {
        int messages = batch == null ? 0 : batch.open.size();
        batch = null;
        ownership.abandon(claims.partitions(), null);
        return messages;
    }

    private Status currentStatus(long now) {
        String reason = control != null && control.paused() ? "Paused by an operator" : waiting.reason(now);
        if (reason != null) {
            return new Status(HandlerState.PAUSED, reason);
        }
        if (guard.isSuspended() && !claims.positions().isEmpty()) {
            return new Status(
                    HandlerState.SUSPENDED,
                    "Messages failed at least " + context.settings().guardThreshold()
                            + " times in a row, which looks like an outage" + guard.cause());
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
        lookahead.interruptIfDueBy(context.now());
        return watchdog.check();
    }

    /** From now on no call starts, and a call that fails blames nobody. */
    public void beginStop() {
        stopping = true;
    }

    /** Interrupts the call in progress, if there is one, and aborts its transaction. */
    public void interrupt() {
        lookahead.interruptIfDueBy(Long.MAX_VALUE);
        watchdog.interruptIfDueBy(Long.MAX_VALUE);
    }

    /** Stores the dead letters that are on their way, and releases the partitions. */
    public void close() {
        lookahead.cancel();
        if (!watchdog.wasStuck()) {
            writer.flush();
            ownership.release(claims.partitions(), batch);
        }
    }
}
