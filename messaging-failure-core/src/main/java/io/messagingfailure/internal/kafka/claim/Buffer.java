package io.messagingfailure.internal.kafka.claim;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.port.LogId;
import io.messagingfailure.internal.port.Partition;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Where a consumer's thread and its lane meet: the assigned partitions, and the records of those that are claimed. The
 * public methods are the consumer's. It stops fetching once either bound is reached, so a poll may overshoot them.
 */
public final class Buffer {

    /** The size is taken once, on the thread that still has the record in its cache. */
    private record Sized(Envelope record, int size) {}

    private static final Log log = LogFactory.getLog(Buffer.class);

    private final String group;
    private final int maxRecords;
    private final long maxBytes;
    private final Runnable wakeLane;
    private final Map<Partition, Assignment> assigned = new TreeMap<>();
    private final Deque<Sized> records = new ArrayDeque<>();
    private final Map<Partition, LogId> lastClaimedOn = new HashMap<>();
    private final Set<Partition> justChangedLog = new HashSet<>();
    private long bytes;
    private boolean laneStuck;
    private boolean laneGone;

    public Buffer(String group, int maxRecords, long maxBytes, Runnable wakeLane) {
        this.group = group;
        this.maxRecords = maxRecords;
        this.maxBytes = maxBytes;
        this.wakeLane = wakeLane;
    }

    public synchronized void assign(Collection<Partition> partitions) {
        partitions.forEach(partition -> assigned.computeIfAbsent(partition, Assignment::new));
        wakeLane.run();
    }

    /** Ends the assignments of those partitions that have one, and returns them. */
    public synchronized List<Assignment> revoke(Collection<Partition> partitions) {
        List<Assignment> ended = new ArrayList<>();
        for (Partition partition : partitions) {
            Assignment assignment = assigned.remove(partition);
            if (assignment != null) {
                assignment.ended = true;
                dropRecords(partition);
                assignment.mirrored = -1;
                ended.add(assignment);
            }
        }
        wakeLane.run();
        return ended;
    }

    /**
     * Waits, for at most {@code timeout}, until the lane has let go of them or {@code otherWork} holds after a
     * {@link #nudge}. Returns whether there is no more reason to wait.
     */
    public synchronized boolean awaitRelease(List<Assignment> ended, BooleanSupplier otherWork, Duration timeout)
            throws InterruptedException {
        BooleanSupplier released =
                () -> laneGone || ended.stream().allMatch(assignment -> assignment.state == Assignment.State.UNCLAIMED);
        await(() -> released.getAsBoolean() || otherWork.getAsBoolean(), timeout);
        return released.getAsBoolean();
    }

    /**
     * Adds records of one partition, in order. It drops them if the partition is not claimed: claiming seeks.
     *
     * @param epoch the leader epoch of the last, if it has one
     */
    public synchronized void add(Partition partition, List<Envelope> polled, @Nullable Integer epoch) {
        Assignment assignment = claimed(partition);
        if (assignment == null || polled.isEmpty()) {
            return;
        }
        long first = polled.get(0).offset();
        if (first < assignment.delivered) {
            logEndsAt(partition, first);
            return;
        }
        for (Envelope record : polled) {
            Sized sized = new Sized(record, record.size());
            records.add(sized);
            bytes += sized.size();
        }
        assignment.delivered = polled.get(polled.size() - 1).offset() + 1;
        assignment.reached = assignment.delivered;
        assignment.epoch = epoch;
    }

    /** Says how far a poll has read, which may be past transaction markers, and records that are aborted or dropped. */
    public synchronized void reached(Partition partition, GroupMember.Place place) {
        Assignment assignment = claimed(partition);
        if (assignment != null && place.offset() > assignment.reached) {
            assignment.reached = place.offset();
            assignment.epoch = place.epoch() != null ? place.epoch() : assignment.epoch;
        }
    }

    private @Nullable Assignment claimed(Partition partition) {
        Assignment assignment = assigned.get(partition);
        return assignment != null && assignment.state == Assignment.State.CLAIMED ? assignment : null;
    }

    /**
     * True once after a partition was claimed on another log. The consumer may still hold a fetch from the old log,
     * and returns that if it starts at the offset that the claim sought.
     */
    public synchronized boolean mustFetchAgain(Partition partition) {
        return justChangedLog.remove(partition);
    }

    /** Where a partition's next records must start, or null if it is not claimed. */
    public synchronized GroupMember.@Nullable Place next(Partition partition) {
        Assignment assignment = claimed(partition);
        return assignment == null ? null : new GroupMember.Place(assignment.reached, assignment.epoch);
    }

    /** Has a partition claimed again, whose log has lost what it had from {@code offset} on. */
    public synchronized void logEndsAt(Partition partition, long offset) {
        Assignment assignment = claimed(partition);
        if (assignment != null) {
            assignment.wentBackTo = offset;
            invalidate(assignment);
        }
    }

    public void reportDeleted(Partition partition, long offset, long logStart) {
        log.error("Group '" + group + "' was at offset " + offset + " of " + partition + ", but the log now starts at "
                + logStart + ". Kafka deleted the records between before they were read");
    }

    /** Has the partitions of a topic claimed again if they were claimed on another log. */
    public synchronized void topicIs(String topic, LogId current) {
        for (Assignment assignment : assigned.values()) {
            if (assignment.partition().topic().equals(topic) && assignment.wasClaimedOnAnotherLogThan(current)) {
                invalidate(assignment);
            }
        }
    }

    /** Has every partition claimed again, for a consumer that may have dropped records. */
    public synchronized void invalidateAll() {
        assigned.values().forEach(this::invalidate);
    }

    private void invalidate(Assignment assignment) {
        if (assignment.state == Assignment.State.CLAIMED) {
            assignment.state = Assignment.State.STALE;
            assignment.stamp = null;
            dropRecords(assignment.partition());
            wakeLane.run();
        }
    }

    /**
     * From now on nobody waits for the lane.
     *
     * @param stuck whether giving up a partition counts as a crash, so that the message that hangs is found
     */
    public synchronized void laneIsGone(boolean stuck) {
        laneGone = true;
        laneStuck = stuck;
        notifyAll();
    }

    public synchronized boolean isFull() {
        return records.size() >= maxRecords || bytes >= maxBytes;
    }

    /** Waits, for at most {@code timeout}, until there is room or {@code otherWork} holds after a {@link #nudge}. */
    public synchronized void awaitRoom(BooleanSupplier otherWork, Duration timeout) throws InterruptedException {
        await(() -> !isFull() || otherWork.getAsBoolean(), timeout);
    }

    public synchronized void nudge() {
        notifyAll();
    }

    /** The partitions to fetch from now. */
    public synchronized List<Partition> fetchable() {
        List<Partition> partitions = new ArrayList<>();
        for (Assignment assignment : assigned.values()) {
            if (assignment.state == Assignment.State.CLAIMED && !isFull()) {
                partitions.add(assignment.partition());
            }
        }
        return partitions;
    }

    /** How far the consumer has read in each partition that is claimed. */
    public synchronized Map<Partition, Long> reachedOffsets() {
        Map<Partition, Long> offsets = new HashMap<>();
        assigned.forEach((partition, assignment) -> {
            if (assignment.state == Assignment.State.CLAIMED) {
                offsets.put(partition, assignment.reached);
            }
        });
        return offsets;
    }

    public synchronized boolean isAssigned(Partition partition) {
        return assigned.containsKey(partition);
    }

    public synchronized List<Assignment> assignments() {
        return List.copyOf(assigned.values());
    }

    /**
     * The stamped offsets that Kafka lacks. Where all that was delivered is settled, the offset that the consumer has
     * reached is used, so that transaction markers at the end of a log do not look like lag.
     */
    public synchronized Map<Partition, GroupMember.Offset> offsetsToMirror(List<Assignment> assignments) {
        Map<Partition, GroupMember.Offset> offsets = new HashMap<>();
        for (Assignment assignment : assignments) {
            Partition partition = assignment.partition();
            long offset = assignment.settled >= assignment.delivered
                    ? Math.max(assignment.settled, assignment.reached)
                    : assignment.settled;
            if (assignment.stamp != null && offset != assignment.mirrored) {
                Stamp.Note note = assignment.ended && !laneStuck ? Stamp.Note.HANDOVER : Stamp.Note.NONE;
                offsets.put(
                        partition,
                        assignment.stamp.on(
                                group,
                                partition,
                                new GroupMember.Place(offset, assignment.epoch),
                                assignment.settled,
                                note));
                assignment.mirrored = offset;
            }
        }
        return offsets;
    }

    /** Makes {@link #offsetsToMirror} give their offsets again, as Kafka may not have them. */
    public synchronized void mirrorAgain(List<Assignment> assignments) {
        assignments.forEach(assignment -> assignment.mirrored = -1);
    }

    String group() {
        return group;
    }

    synchronized List<Assignment> unclaimed() {
        return assigned.values().stream()
                .filter(assignment -> assignment.state == Assignment.State.UNCLAIMED)
                .toList();
    }

    synchronized boolean mustLetGo(Assignment assignment) {
        return assignment.ended || assignment.state != Assignment.State.CLAIMED;
    }

    synchronized void claimed(Assignment assignment, GroupMember.Place start, Stamp stamp, LogId claimedOn) {
        LogId before = lastClaimedOn.put(assignment.partition(), claimedOn);
        if (before != null && before.differsFrom(claimedOn)) {
            justChangedLog.add(assignment.partition());
        }
        long offset = start.offset();
        assignment.epoch = start.epoch();
        assignment.state = Assignment.State.CLAIMED;
        assignment.stamp = stamp;
        assignment.log = claimedOn;
        assignment.wentBackTo = Long.MAX_VALUE;
        assignment.delivered = offset;
        assignment.reached = offset;
        assignment.settled = offset;
        assignment.mirrored = offset;
    }

    /** @param inGoodOrder whether the last settled offset is still worth mirroring */
    synchronized void unclaim(Assignment assignment, boolean inGoodOrder) {
        assignment.state = Assignment.State.UNCLAIMED;

        if (!inGoodOrder) {
            assignment.stamp = null;
        }
        if (!assignment.ended) {
            dropRecords(assignment.partition());
        }
        notifyAll();
    }

    synchronized void settled(Assignment assignment, long offset) {
        assignment.settled = offset;
    }

    synchronized int size() {
        return records.size();
    }

    synchronized List<Envelope> peek(int limit, long byteLimit) {
        List<Envelope> first = new ArrayList<>(Math.min(limit, records.size()));
        long firstBytes = 0;
        for (Sized sized : records) {
            firstBytes += sized.size();
            if (first.size() >= limit || (firstBytes > byteLimit && !first.isEmpty())) {
                break;
            }
            first.add(sized.record());
        }
        return first;
    }

    synchronized List<Envelope> take(int limit, long byteLimit) {
        List<Envelope> taken = peek(limit, byteLimit);
        for (int i = 0; i < taken.size(); i++) {
            bytes -= records.removeFirst().size();
        }
        // Woken now, the consumer would compete with the lane and its decoder for a processor, so it waits if it can.
        if (records.size() <= maxRecords / 2) {
            notifyAll();
        }
        return taken;
    }

    private void dropRecords(Partition partition) {
        records.removeIf(sized -> Partition.of(sized.record()).equals(partition));
        bytes = records.stream().mapToLong(Sized::size).sum();
    }

    private synchronized void await(BooleanSupplier condition, Duration timeout) throws InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        for (long left = timeout.toNanos();
                left > 0 && !condition.getAsBoolean();
                left = deadline - System.nanoTime()) {
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
    }
}
