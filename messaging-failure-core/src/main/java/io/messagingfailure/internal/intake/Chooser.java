package io.messagingfailure.internal.intake;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.failure.OutageGuard;
import org.jspecify.annotations.Nullable;

/** What a lane runs next: a way out of a hold comes first, then the guard's probes, then ordinary work. */
public final class Chooser {

    private final InboxIndex inbox;
    private final OutageGuard guard;
    private final Scheduler scheduler;
    private final WaysOut waysOut;
    private final Probing probing;
    private final Rechecks rechecks;

    public Chooser(Intake intake, OutageGuard guard, Scheduler scheduler) {
        this.inbox = intake.inbox();
        this.guard = guard;
        this.scheduler = scheduler;
        this.waysOut = new WaysOut(intake, guard);
        this.probing = new Probing(intake);
        this.rechecks = new Rechecks(intake, guard);
    }

    public @Nullable Batch next(long now) {
        inbox.runnable.advanceTo(now);
        Batch batch = waysOut.next(now);
        if (batch == null && guard.isSuspended()) {
            batch = probing.next(now);
            // An operator's replay may be the very message that can succeed. After a batch that fails, the rest wait.
            return batch != null || inbox.replays() > 0 ? batch : scheduler.replays(now);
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
        return guard.isSuspended() ? null : scheduler.next(now);
    }

    public long nextWorkAt() {
        return guard.isSuspended() ? Long.MAX_VALUE : scheduler.nextAt();
    }

    /** An operator says that the cause is mended. */
    public void resume(long now) {
        probing.tryNow();
        rechecks.tryAllNow(now);
    }

    /** An operator says that the messages are poison. */
    public void release() {
        waysOut.askForRelease();
    }
}
