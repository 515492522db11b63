package io.messagingfailure.internal.runtime;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.port.Partition;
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
