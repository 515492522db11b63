package io.messagingfailure.internal.lane;

import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.failure.OutageGuard;
import io.messagingfailure.internal.intake.Intake;

/** Works out what a lane says of itself. */
record LaneStatus(Requests requests, LaneBackoff backoff, Intake intake, OutageGuard guard) {

    /** @param worksAhead whether parallel calls are at work, which read ahead until the inbox is full */
    Status at(long now, boolean worksAhead) {
        String reason = requests.isPaused() ? "Paused by an operator" : backoff.reason(now);
        if (reason != null) {
            return new Status(HandlerState.PAUSED, reason);
        }
        String full = intake.room() > 0 ? null : "The inbox is full (messaging.inbox.max-pending)";
        String held = intake.claims().positions().isEmpty() ? null : guard.reason();
        if (held != null) {
            return new Status(HandlerState.SUSPENDED, full == null ? held : held + ". " + full);
        }
        return full == null || worksAhead ? Status.RUNNING : new Status(HandlerState.PAUSED, full);
    }
}
