package io.messagingfailure.internal.runtime;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.port.Partition;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells how old the records are that a handler has yet to read. */
@FunctionalInterface
public interface LogTimes {

    /**
     * The earliest timestamp among the first records of these ranges. It waits for a few seconds at most.
     *
     * @return {@link Long#MAX_VALUE} if they hold no record that has one, and null if Kafka does not tell in time
     */
    @Nullable
    Long earliest(HandlerInfo handler, Map<Partition, LogRanges.Range> unread);
}
