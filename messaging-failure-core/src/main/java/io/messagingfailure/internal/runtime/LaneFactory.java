package io.messagingfailure.internal.runtime;

import io.messagingfailure.internal.lane.Lane;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.Feed;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes the lanes of one handler, anew each time that it starts. */
@FunctionalInterface
public interface LaneFactory {

    /** One lane. {@code cleanUp} runs on its thread when that ends. */
    record Parts(Lane lane, Feed feed, Runnable cleanUp) {}

    /**
     * Makes one lane.
     *
     * @param index which lane, from zero
     * @param instance the same for the lanes of one start, and for no others
     */
    Parts create(int index, String instance, Supplier<@Nullable Control> control);
}
