package io.messagingfailure.internal.runtime;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.lane.LaneContext;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.Source;
import java.time.Clock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A bean that steps lanes and runs chores itself, as the test kit does. With one, no thread or consumer starts. */
public interface LaneDriver {

    /** The time of the lanes and of the store. */
    Clock clock();

    /**
     * Called once for each handler, after all beans have been created.
     *
     * @param lanes makes the context of a new lane, whose handler the driver must close
     */
    void adopt(HandlerInfo handler, Observers observers, Contexts lanes);

    /** Makes the context of a lane. */
    @FunctionalInterface
    interface Contexts {

        LaneContext create(Source source, Supplier<@Nullable Control> control);
    }
}
