package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.intake.Chooser;
import io.messagingfailure.internal.intake.ReplayFeed;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.WaitingRequest;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Acts on what operators ask of a lane's handler. */
final class Requests {

    private final LaneContext context;
    private final Chooser chooser;
    private final LaneBackoff backoff;
    private final Ownership ownership;
    private @Nullable Control control;
    private final ReplayFeed replays;
    private long revision;
    private int claims;

    Requests(LaneContext context, Chooser chooser, LaneBackoff backoff, Ownership ownership, ReplayFeed replays) {
        this.replays = replays;
        this.context = context;
        this.chooser = chooser;
        this.backoff = backoff;
        this.ownership = ownership;
    }

    /** Returns whether the lane must give a sign of life, which a claimer on another cluster may be asking for. */
    boolean follow(@Nullable Batch inHand) {
        Control latest = context.control().get();
        if (latest == null) {
            return false;
        }
        Control before = Objects.requireNonNullElse(control, latest);
        control = latest;
        if (latest.resumes() != before.resumes()) {
            backoff.tryAgainNow();
            chooser.resume(context.now());
        }
        if (latest.releases() != before.releases()) {
            chooser.release();
        }
        followWaitingRequests(before, latest);
        if (latest.revision() != before.revision()) {
            replays.lookAgain();
        }
        if (latest.revision() != revision && inHand == null) {
            ownership.followDiscards();
            revision = latest.revision();
        }
        replays.steer(context.now(), inHand);
        return latest.revision() != before.revision();
    }

    private void followWaitingRequests(Control before, Control latest) {
        boolean claimed = claims != ownership.claimsMade();
        claims = ownership.claimsMade();
        if (!claimed && latest.requests().equals(before.requests())) {
            return;
        }
        for (WaitingRequest request : latest.requests()) {
            if (!before.requests().contains(request)) {
                chooser.ask(request);
                if (!request.givesUp()) {
                    backoff.tryAgainNow();
                }
            } else if (claimed && request.isHandedOn(context.now(), latest.paused())) {
                // The last owner may have ended first.
                chooser.ask(request.handedOn());
            }
        }
    }

    /** No work begins before the requests have been read once. */
    boolean forbidWork() {
        return control == null || control.paused();
    }

    boolean isPaused() {
        return control != null && control.paused();
    }
}
