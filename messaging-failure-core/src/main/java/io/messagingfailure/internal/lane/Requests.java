package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.intake.Chooser;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.LaneContext;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Acts on what operators ask of a lane's handler. */
final class Requests {

    private final LaneContext context;
    private final Chooser chooser;
    private final LaneBackoff backoff;
    private final Ownership ownership;
    private @Nullable Control control;
    private long revision;

    Requests(LaneContext context, Chooser chooser, LaneBackoff backoff, Ownership ownership) {
        this.context = context;
        this.chooser = chooser;
        this.backoff = backoff;
        this.ownership = ownership;
    }

    /** Returns whether the lane must give a sign of life, which a claimer on another cluster may be asking for. */
    boolean follow(boolean betweenBatches) {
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
        if (latest.revision() != revision && betweenBatches) {
            ownership.deadLettersChanged();
            revision = latest.revision();
        }
        return latest.revision() != before.revision();
    }

    /** No work begins before the requests have been read once. */
    boolean forbidWork() {
        return control == null || control.paused();
    }

    boolean isPaused() {
        return control != null && control.paused();
    }
}
