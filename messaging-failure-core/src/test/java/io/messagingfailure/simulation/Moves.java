package io.messagingfailure.simulation;

import static java.time.Duration.ofMillis;

import io.messagingfailure.internal.kafka.claim.GroupMember;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.StopException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An operator who moves the application between clusters, and knows where to go on if a handler asks. */
final class Moves {

    private final World world;
    private final List<SimKafka.Cluster> left = new ArrayList<>();
    private final Map<Partition, Long> firstUnread = new HashMap<>();

    Moves(World world) {
        this.world = world;
    }

    /** Does nothing while the last move is unfinished, or a process is frozen. */
    void move() {
        SimKafka kafka = world.kafka;
        if (world.tables.positions.size() < kafka.partitions.size()
                || kafka.partitions.stream().anyMatch(partition -> world.position(partition) < 0)
                || isAnyBusy()) {
            return;
        }
        for (Node node : List.copyOf(world.nodes)) {
            if (world.random.nextInt(3) == 0) {
                node.kill();
            } else {
                restart(node);
            }
        }
        SimKafka.Cluster from = kafka.cluster;
        SimKafka.Cluster to = kafka.emptyCluster(world.uniqueId());
        // Only a mirror has the records that are still unread.
        if (world.inKafka() > 0 || world.random.nextInt(3) == 0) {
            mirror(from, to);
            kafka.partitions.forEach(partition -> firstUnread.put(partition, world.position(partition)));
            kafka.moveTo(to);
            count("move to a mirror");
        } else {
            boolean back = !left.isEmpty() && world.random.nextBoolean();
            kafka.moveTo(back ? left.remove(world.random.nextInt(left.size())) : to);
            kafka.partitions.forEach(partition -> firstUnread.put(partition, kafka.end(partition)));
            count(back ? "move back" : "move to an empty cluster");
        }
        left.add(from);
    }

    /** The offsets are copied with their metadata, without it, or not at all. */
    private void mirror(SimKafka.Cluster from, SimKafka.Cluster to) {
        from.logs().forEach((partition, log) -> to.logs().get(partition).putAll(log));
        int copied = world.random.nextInt(3);
        if (copied > 0) {
            from.committed()
                    .forEach((partition, offset) -> to.committed()
                            .put(partition, copied == 1 ? offset : new GroupMember.Offset(offset.offset(), "")));
        }
    }

    /** Whether a move explains the stop. The operator then answers, and starts another process. */
    boolean answers(StopException stop) {
        if (left.isEmpty() || !stop.getMessage().contains("cannot tell which records")) {
            return false;
        }
        world.after(ofMillis(world.random.nextInt(3_000)), this::answer);
        return true;
    }

    private void answer() {
        if (isAnyBusy()) {
            world.after(ofMillis(500), this::answer);
            return;
        }
        List.copyOf(world.nodes).forEach(this::restart);
        world.kafka.committed().replaceAll((partition, offset) -> {
            long position = world.position(partition);
            return offset.metadata().endsWith(":undecided")
                    ? new GroupMember.Offset(position < 0 ? firstUnread.get(partition) : position, "")
                    : offset;
        });
        count("question answered");
        world.start();
    }

    private boolean isAnyBusy() {
        return world.nodes.stream().anyMatch(node -> node.busy || node.hasCalls());
    }

    private void restart(Node node) {
        node.stop();
        world.after(ofMillis(world.random.nextInt(2_000)), world::start);
    }

    private void count(String event) {
        world.faults.struck.merge(event, 1, Integer::sum);
        world.trace(() -> event);
    }
}
