package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.Partition;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The ids of one consumer group's partitions, hashed once and not for every row. */
final class PartitionIds {

    private final String group;
    private final Map<Partition, Long> ids = new ConcurrentHashMap<>();

    PartitionIds(String group) {
        this.group = group;
    }

    String group() {
        return group;
    }

    long of(Partition partition) {
        return ids.computeIfAbsent(partition, key -> Hashes.partitionId(group, key));
    }
}
