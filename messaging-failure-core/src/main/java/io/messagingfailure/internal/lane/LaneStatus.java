package io.messagingfailure.internal.lane;

import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.failure.OutageGuard;
import io.messagingfailure.internal.intake.Intake;

/** Works out what a lane says of itself. */
final class LaneStatus {

    /** A waiting lane takes a step each second. */
    private static final long STARVED_MILLIS = 2_000;

    private final Requests requests;
    private final LaneBackoff backoff;
    private final Intake intake;
    private final OutageGuard guard;
    private long starvedUntil;

    LaneStatus(Requests requests, LaneBackoff backoff, Intake intake, OutageGuard guard) {
        this.requests = requests;
        this.backoff = backoff;
        this.intake = intake;
        this.guard = guard;
    }

    /** The lane could have made a call, and found nothing to make it with. */
    void foundNoWork(long now) {
        starvedUntil = intake.room() > 0 ? starvedUntil : now + STARVED_MILLIS;
    }

    Status at(long now) {
        String reason = requests.isPaused() ? "Paused by an operator" : backoff.reason(now);
        if (reason != null) {
            return new Status(HandlerState.PAUSED, reason);
        }
        // Parallel calls pass through the inbox, so it is too full only if that leaves a worker idle.
        boolean isFull = intake.context().settings().parallelism() > 1 ? now < starvedUntil : intake.room() <= 0;
        String full = isFull ? "The inbox is full (messaging.inbox.max-pending)" : null;
        String held = intake.claims().positions().isEmpty() ? null : guard.reason();
        if (held != null) {
            return new Status(HandlerState.SUSPENDED, full == null ? held : held + ". " + full);
        }
        return full == null ? Status.RUNNING : new Status(HandlerState.PAUSED, full);
    }
}
