package io.messagingfailure.simulation;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.kafka.claim.Assignment;
import io.messagingfailure.internal.kafka.claim.Buffer;
import io.messagingfailure.internal.kafka.claim.GroupMember;
import io.messagingfailure.internal.port.Partition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A lane's consumer. It drives the real buffer, and answers the real claimer. */
final class SimConsumer implements GroupMember {

    final Buffer buffer;

    private final World world;
    private final SimKafka kafka;
    private final Node node;
    private final Runnable wakeLane;
    private final Runnable onEviction;

    /** What the group waits for, since its lane may have parallel calls in flight. */
    private final List<Assignment> revoking = new ArrayList<>();

    private final Map<Partition, Long> positions = new TreeMap<>();
    private final int sentBeforeStart;
    private int generation;
    private long mirrorAt;
    private Partition fetching;
    private int leftInFetch;

    SimConsumer(World world, Node node, Runnable wakeLane, Runnable onEviction) {
        this.onEviction = onEviction;
        this.world = world;
        this.kafka = world.kafka;
        this.node = node;
        this.sentBeforeStart = world.sent.size();
        this.wakeLane = wakeLane;
        this.buffer = new Buffer(World.GROUP, 4 * world.setup.lane().batchSize(), world.setup.batchBytes, wakeLane);
    }

    void poll() {
        if (kafka.down) {
            return;
        }
        // An evicted member goes on fetching until a heartbeat tells it.
        if (kafka.isMember(this) || world.clock.millis() >= node.unawareUntil) {
            followGroup();
        }
        fetch();
        if (world.clock.millis() >= mirrorAt) {
            mirrorAt = world.clock.millis() + 1_000;
            mirror(buffer.assignments());
        }
    }

    private void followGroup() {
        if (!kafka.isMember(this)) {
            onEviction.run();
            revoke(List.copyOf(positions.keySet()));
            handOver();
            kafka.join(this);
        }
        if (generation != kafka.generation) {
            generation = kafka.generation;
            revoke(positions.keySet().stream()
                    .filter(partition -> kafka.eager || !equals(kafka.targets.get(partition)))
                    .toList());
        }
        if (world.setup.parallelism == 1 || isReleased()) {
            handOver();
        }
        for (Partition partition : kafka.partitions) {
            if (equals(kafka.targets.get(partition)) && kafka.owners.putIfAbsent(partition, this) == null) {
                positions.put(partition, 0L);
                buffer.assign(List.of(partition));
            }
        }
    }

    void leave() {
        revoke(List.copyOf(positions.keySet()));
        handOver();
        kafka.evict(this);
    }

    private void revoke(List<Partition> partitions) {
        if (!partitions.isEmpty()) {
            revoking.addAll(buffer.revoke(partitions));
            partitions.forEach(positions::remove);
        }
    }

    private boolean isReleased() {
        boolean interrupted = Thread.interrupted();
        try {
            return revoking.isEmpty() || buffer.awaitRelease(revoking, () -> false, Duration.ZERO);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void handOver() {
        if (!revoking.isEmpty()) {
            mirror(revoking);
            revoking.forEach(ended -> kafka.owners.remove(ended.partition(), this));
            revoking.clear();
        }
    }

    private void mirror(List<Assignment> assignments) {
        Map<Partition, Offset> offsets = buffer.offsetsToMirror(assignments);
        if (kafka.isMember(this) && !kafka.down) {
            kafka.committed().putAll(offsets);
        } else {
            buffer.mirrorAgain(assignments);
        }
    }

    private void fetch() {
        while (true) {
            List<Partition> ready = buffer.fetchable().stream()
                    .filter(partition -> positions.get(partition) < kafka.end(partition))
                    .toList();
            if (ready.isEmpty()) {
                return;
            }
            if (leftInFetch <= 0 || !ready.contains(fetching)) {
                fetching = ready.get((ready.indexOf(fetching == null ? ready.get(0) : fetching) + 1) % ready.size());
                leftInFetch = world.setup.fetchSize;
            }
            List<Envelope> records = new ArrayList<>();
            Iterator<Envelope> log = kafka.log(fetching)
                    .tailMap(positions.get(fetching))
                    .values()
                    .iterator();
            while (log.hasNext() && records.size() < Math.min(leftInFetch, world.setup.batchSize)) {
                records.add(log.next());
            }
            leftInFetch -= records.size();
            positions.put(fetching, records.get(records.size() - 1).offset() + 1);
            buffer.add(fetching, records, null);
            wakeLane.run();
        }
    }

    private void request(Collection<Assignment> assignments) {
        world.faults.strike(node, Faults.Point.BEFORE_KAFKA_REQUEST);
        if (kafka.down || assignments.stream().anyMatch(Assignment::hasEnded)) {
            throw new UnavailableException("Kafka is down, or the group has rebalanced", null);
        }
    }

    @Override
    public List<Partition> subscribed() {
        request(List.of());
        return kafka.partitions;
    }

    @Override
    public Map<Assignment, Facts> inspect(List<Assignment> assignments) {
        request(assignments);
        Map<Assignment, Facts> facts = new HashMap<>();
        for (Assignment assignment : assignments) {
            Partition partition = assignment.partition();
            long end = kafka.end(partition);
            // The simulation leaves gaps between offsets, but a real log has none before its first new record.
            long newFrom = kafka.log(partition).descendingMap().values().stream()
                    .filter(record -> Sent.idOf(record) < sentBeforeStart)
                    .findFirst()
                    .map(record -> record.offset() + 1)
                    .orElse(0L);
            facts.put(
                    assignment,
                    new Facts(
                            kafka.committed().get(partition),
                            0,
                            end,
                            newFrom,
                            0,
                            kafka.cluster.id(),
                            kafka.partitions.size()));
        }
        return facts;
    }

    @Override
    public void commit(Map<Assignment, Offset> offsets) {
        request(offsets.keySet());
        if (!kafka.isMember(this)) {
            throw new UnavailableException("The member was evicted", null);
        }
        offsets.forEach((assignment, offset) -> kafka.committed().put(assignment.partition(), offset));
    }

    @Override
    public void seek(Map<Assignment, Place> places, Runnable afterSeeking) {
        request(places.keySet());
        places.forEach((assignment, place) -> positions.put(assignment.partition(), place.offset()));
        afterSeeking.run();
    }
}
