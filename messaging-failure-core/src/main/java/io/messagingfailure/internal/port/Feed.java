package io.messagingfailure.internal.port;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The consumer behind a {@link Source}. The lane's supervisor calls these methods, on a thread of its own. */
public interface Feed {

    Source source();

    /** The partitions that the group has given it. Any thread may ask. */
    List<Partition> assigned();

    /** Joins the group. {@code wakeLane} runs whenever the lane may have something new to do. */
    void start(Runnable wakeLane);

    /** Makes a claim in progress give up, so that the lane can stop. */
    void beginStop();

    /** Leaves the group. The next owners of a stuck lane's partitions count a crash. */
    void stop(boolean laneStuck);

    /** Why the consumer has stopped by itself, or null if it has not. */
    @Nullable
    String failure();
}
