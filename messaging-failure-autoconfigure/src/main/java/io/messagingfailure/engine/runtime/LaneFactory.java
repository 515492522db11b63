package io.messagingfailure.engine.runtime;

import io.messagingfailure.engine.Lane;
import io.messagingfailure.engine.port.Control;
import io.messagingfailure.engine.port.Feed;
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
