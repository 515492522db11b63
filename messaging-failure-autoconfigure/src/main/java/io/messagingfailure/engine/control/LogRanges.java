package io.messagingfailure.engine.control;

import io.messagingfailure.engine.port.Partition;
import io.messagingfailure.engine.runtime.HandlerInfo;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** What {@link Handlers} needs of Kafka. */
@FunctionalInterface
public interface LogRanges {

    /** A partition's first offset, and the one after its last. */
    record Range(long start, long end) {}

    /** Asks for the range of every partition that a handler reads, and does not wait for the answer. */
    CompletableFuture<Map<Partition, Range>> of(HandlerInfo handler);
}
