package io.messagingfailure.internal.runtime;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.lane.Lane;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.Source;
import java.time.Clock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A bean that steps lanes and runs chores itself, as the test kit does. With one, no thread or consumer starts. */
public interface LaneDriver {

    /** The time of the lanes and of the store. */
    Clock clock();

    /**
     * Called once for each handler, after all beans have been created.
     *
     * @param contexts makes the context of a new lane, whose handler the driver must close
     * @param lanes makes a lane with a breaker of its own
     */
    void adopt(HandlerInfo handler, Observers observers, Contexts contexts, Function<LaneContext, Lane> lanes);

    /** Makes the context of a lane. */
    @FunctionalInterface
    interface Contexts {

        LaneContext create(Source source, Supplier<@Nullable Control> control);
    }
}
