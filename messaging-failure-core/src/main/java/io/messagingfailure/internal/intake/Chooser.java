package io.messagingfailure.internal.intake;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.failure.OutageGuard;
import io.messagingfailure.internal.port.WaitingRequest;
import org.jspecify.annotations.Nullable;

/** What a lane runs next: what an operator ends comes first, then a way out of a hold, then the guard's probes, then ordinary work. */
public final class Chooser {

    private final InboxIndex inbox;
    private final OutageGuard guard;
    private final Scheduler scheduler;
    private final ReplayFeed replays;
    private final WaysOut waysOut;
    private final Probing probing;
    private final Rechecks rechecks;
    private final AskedRows asked;
    private boolean askedHasTurn = true;

    public Chooser(Intake intake, OutageGuard guard, ReplayFeed replays) {
        this.replays = replays;
        this.inbox = intake.inbox();
        this.guard = guard;
        this.scheduler = new Scheduler(intake, guard, replays);
        this.waysOut = new WaysOut(intake, guard);
        this.probing = new Probing(intake);
        this.rechecks = new Rechecks(intake, guard);
        this.asked = new AskedRows(intake);
    }

    /** The rows that an operator wants tried take turns with all else, since there may be hours' worth of them. */
    public @Nullable Batch next(long now) {
        inbox.runnable.advanceTo(now);
        Batch ended = endedByOperator(now);
        if (ended != null) {
            return ended;
        }
        Batch batch = askedHasTurn ? asked.next(now, false) : null;
        askedHasTurn = batch == null;
        batch = batch != null ? batch : own(now);
        return batch != null ? batch : asked.next(now, false);
    }

    private @Nullable Batch endedByOperator(long now) {
        Batch batch = asked.next(now, true);
        if (batch != null) {
            // That uncovers new heads.
            probing.reset();
            return batch;
        }
        return replays.withdrawals().next();
    }

    private @Nullable Batch own(long now) {
        Batch batch = waysOut.next(now);
        if (batch == null && guard.isSuspended()) {
            batch = probing.next(now);
            // An operator's replay may be the very message that can succeed. After a batch that fails, the rest wait.
            return batch != null || inbox.replays() > 0 ? batch : replays.next(now);
        }
        // After a way out, too, the probes start again from their shortest delay: it has uncovered new heads.
        probing.reset();
        batch = batch != null ? batch : rechecks.next(now);
        return batch != null ? batch : scheduler.next(now);
    }

    /** When there will be work, unless a record or a request comes first. */
    public long nextAt(long now) {
        return guard.isSuspended() ? probing.nextAt(now) : Math.min(rechecks.nextAt(), scheduler.nextAt());
    }

    /** Ordinary work alone, for a lane in which the guard's last choice is still running. */
    public @Nullable Batch nextWork(long now) {
        inbox.runnable.advanceTo(now);
        Batch ended = endedByOperator(now);
        return ended != null || guard.isSuspended() ? ended : scheduler.next(now);
    }

    public long nextWorkAt() {
        return guard.isSuspended() ? Long.MAX_VALUE : scheduler.nextAt();
    }

    /** An operator says that the cause is mended. */
    public void resume(long now) {
        probing.tryNow();
        rechecks.tryAllNow(now);
    }

    /** An operator asks about the rows that have failed. */
    public void ask(WaitingRequest request) {
        asked.add(request);
    }

    /** An operator says that the messages are poison. */
    public void release() {
        waysOut.askForRelease();
    }
}
