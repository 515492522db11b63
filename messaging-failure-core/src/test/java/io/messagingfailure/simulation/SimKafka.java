package io.messagingfailure.simulation;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.kafka.claim.GroupMember;
import io.messagingfailure.internal.port.LogId;
import io.messagingfailure.internal.port.Partition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;

/** One topic and one consumer group. A partition moves only once its owner has given it up or been evicted. */
final class SimKafka {

    static final String TOPIC = "topic";

    record Cluster(
            LogId id,
            Map<Partition, NavigableMap<Long, Envelope>> logs,
            Map<Partition, GroupMember.Offset> committed) {}

    final List<Partition> partitions = new ArrayList<>();
    final Map<Partition, SimConsumer> owners = new HashMap<>();
    final Map<Partition, SimConsumer> targets = new HashMap<>();
    private final List<SimConsumer> members = new ArrayList<>();
    private final Random random;

    /** Whether a rebalance takes every partition away first, as the eager protocol does. */
    boolean eager;

    Cluster cluster;
    boolean down;
    int generation;

    SimKafka(int partitionCount, Random random) {
        this.random = random;
        for (int i = 0; i < partitionCount; i++) {
            partitions.add(new Partition(TOPIC, i));
        }
        cluster = emptyCluster("first");
    }

    Cluster emptyCluster(String name) {
        Cluster empty = new Cluster(new LogId(name, "topic of " + name), new HashMap<>(), new HashMap<>());
        partitions.forEach(partition -> empty.logs().put(partition, new TreeMap<>()));
        return empty;
    }

    NavigableMap<Long, Envelope> log(Partition partition) {
        return cluster.logs().get(partition);
    }

    Map<Partition, GroupMember.Offset> committed() {
        return cluster.committed();
    }

    /** No process may be running. */
    void moveTo(Cluster other) {
        List.copyOf(members).forEach(this::evict);
        cluster = other;
    }

    long end(Partition partition) {
        NavigableMap<Long, Envelope> log = log(partition);
        return log.isEmpty() ? 0 : log.lastKey() + 1;
    }

    boolean isMember(SimConsumer consumer) {
        return members.contains(consumer);
    }

    void join(SimConsumer consumer) {
        members.add(consumer);
        rebalance();
    }

    void evict(SimConsumer consumer) {
        if (members.remove(consumer)) {
            owners.values().removeIf(consumer::equals);
            rebalance();
        }
    }

    void rebalance() {
        generation++;
        targets.clear();
        Collections.shuffle(members, random);
        for (int i = 0; i < partitions.size() && !members.isEmpty(); i++) {
            targets.put(partitions.get(i), members.get(i % members.size()));
        }
    }
}
