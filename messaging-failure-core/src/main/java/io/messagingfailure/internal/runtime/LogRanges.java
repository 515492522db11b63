package io.messagingfailure.internal.runtime;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.port.Partition;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** What {@link Handlers} needs of Kafka. */
@FunctionalInterface
public interface LogRanges {

    /**
     * A partition's first offset, and the one after its last. The offsets from {@code emptyFrom} up to {@code emptyTo}
     * are known to hold no message.
     */
    record Range(long start, long end, long emptyFrom, long emptyTo) {

        /** How many offsets may hold a message from {@code position} on. */
        long after(long position) {
            long next = Math.max(start, position);
            return Math.max(0, end - (next >= emptyFrom ? Math.max(next, emptyTo) : next));
        }
    }

    /**
     * Asks for the range of every partition that a handler reads, and does not wait for the answer. That fails if a topic
     * cannot be seen, or if the handler's positions may be of another log.
     */
    CompletableFuture<Map<Partition, Range>> of(HandlerInfo handler);
}
