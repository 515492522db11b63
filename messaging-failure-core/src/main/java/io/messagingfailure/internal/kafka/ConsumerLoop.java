package io.messagingfailure.internal.kafka;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Header;
import io.messagingfailure.internal.kafka.claim.Assignment;
import io.messagingfailure.internal.kafka.claim.Buffer;
import io.messagingfailure.internal.kafka.claim.GroupMember;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.Partition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;
import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;

/** Everything that runs on the consumer's thread. It never calls the handler or the database. */
final class ConsumerLoop implements ConsumerAwareRebalanceListener {

    private static final Log log = LogFactory.getLog(ConsumerLoop.class);

    /** Pausing at once would cap throughput, as a paused consumer sits out its poll timeout. */
    private static final Duration ROOM_WAIT = ofMillis(200);

    private static final Duration ERROR_PAUSE = ofMillis(500);
    private static final long MIRROR_NANOS = ofSeconds(1).toNanos();

    /** Stops the handler. */
    @FunctionalInterface
    interface Stop {
        void because(String reason);
    }

    private final Buffer buffer;
    private final ConsumerMember member;
    private final LogWatch watch;
    private final ReadCheck check;
    private final Obstacles obstacles;
    private final PollBudget budget;
    private final Duration timeout;
    private final Duration revocationTimeout;
    private final Runnable wakeLane;
    private final Stop stop;
    private long mirroredAt = System.nanoTime();

    ConsumerLoop(
            Buffer buffer,
            ConsumerMember member,
            LogWatch watch,
            ReadCheck check,
            Obstacles obstacles,
            PollBudget budget,
            ConsumerSettings settings,
            Runnable wakeLane,
            Stop stop) {
        this.buffer = buffer;
        this.member = member;
        this.watch = watch;
        this.check = check;
        this.obstacles = obstacles;
        this.budget = budget;
        this.timeout = settings.requestTimeout();
        this.revocationTimeout = settings.revocationTimeout();
        this.stop = stop;
        this.wakeLane = wakeLane;
    }

    /** Runs before every poll. */
    void tick(Consumer<?, ?> consumer) {
        obstacles.polling();
        // The container passes on no poll without records, but that too may have read something.
        deliver(List.of(), consumer);
        try {
            buffer.awaitRoom(member::hasRequests, ROOM_WAIT);
            member.serve(consumer);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        updatePauses(consumer);
        long now = System.nanoTime();
        if (now - mirroredAt >= MIRROR_NANOS) {
            mirroredAt = now;
            mirror(consumer);
        }
        check.runIfDue(consumer);
    }

    void outOfRange(OffsetOutOfRangeException failure, Consumer<?, ?> consumer) {
        try {
            watch.outOfRange(failure, consumer);
        } catch (RuntimeException e) {
            log.error("It is not known yet where to go on after " + failure.getMessage(), e);
            obstacles.failed(e);
            LockSupport.parkNanos(ERROR_PAUSE.toNanos());
        }
    }

    /** Ends what a closed consumer has left behind. The next one starts afresh. */
    void consumerIsGone() {
        buffer.revoke(buffer.assignments().stream().map(Assignment::partition).toList());
        member.refuse();
        watch.forgetConsumer();
        obstacles.joining();
    }

    /** Worked out afresh each time, so that no pause outlives its cause. */
    private void updatePauses(Consumer<?, ?> consumer) {
        Set<TopicPartition> toPause = new HashSet<>(consumer.assignment());
        Set<TopicPartition> paused = consumer.paused();
        List<TopicPartition> toResume = new ArrayList<>();
        for (Partition partition : buffer.fetchable()) {
            TopicPartition fetchable = ConsumerMember.kafka(partition);
            if (toPause.remove(fetchable) && paused.contains(fetchable)) {
                toResume.add(fetchable);
            }
        }
        toPause.removeAll(paused);
        if (!toPause.isEmpty()) {
            consumer.pause(toPause);
        }
        if (!toResume.isEmpty()) {
            consumer.resume(toResume);
        }
    }

    private void mirror(Consumer<?, ?> consumer) {
        Map<TopicPartition, OffsetAndMetadata> offsets = offsetsToMirror(buffer.assignments());
        if (!offsets.isEmpty()) {
            consumer.commitAsync(offsets, (committed, failure) -> {
                if (failure != null) {
                    log.debug("Kafka's offsets lag behind the positions for now", failure);
                    buffer.mirrorAgain(buffer.assignments());
                }
            });
        }
    }

    private Map<TopicPartition, OffsetAndMetadata> offsetsToMirror(List<Assignment> assignments) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        buffer.offsetsToMirror(assignments)
                .forEach((partition, offset) -> offsets.put(
                        ConsumerMember.kafka(partition), new OffsetAndMetadata(offset.offset(), offset.metadata())));
        return offsets;
    }

    /** Takes the records of a poll, which come grouped by partition. */
    void deliver(List<ConsumerRecord<byte[], byte[]>> records, Consumer<?, ?> consumer) {
        try {
            Map<TopicPartition, OffsetAndMetadata> reached = endPoll(consumer);
            Set<Partition> refused = refuseOtherLogs(reached.keySet(), consumer);
            add(records, refused);
            reached.forEach((kafka, next) -> {
                if (!refused.contains(ConsumerMember.own(kafka))) {
                    buffer.reached(
                            ConsumerMember.own(kafka),
                            new GroupMember.Place(
                                    next.offset(), next.leaderEpoch().orElse(null)));
                }
            });
        } catch (RuntimeException | Error e) {
            log.error("Polled records were dropped, and will be read again: " + Failures.summaryWithFrames(e));
            buffer.invalidateAll();
        }
        if (!records.isEmpty()) {
            wakeLane.run();
        }
    }

    private Map<TopicPartition, OffsetAndMetadata> endPoll(Consumer<?, ?> consumer) {
        boolean mustAsk = budget.hasOpenPoll() && !NextOffsets.comeWithThePoll();
        Map<TopicPartition, OffsetAndMetadata> reached = budget.endPoll(consumer);
        return mustAsk ? NextOffsets.addPositions(reached, buffer.reachedOffsets(), consumer) : reached;
    }

    /** Finds the partitions whose records may be from another log than was claimed, and has those fetched again. */
    private Set<Partition> refuseOtherLogs(Set<TopicPartition> polled, Consumer<?, ?> consumer) {
        Map<String, Boolean> confirmed = new HashMap<>();
        Set<Partition> refused = new HashSet<>();
        for (Partition partition : own(polled)) {
            if (!confirmed.computeIfAbsent(partition.topic(), topic -> watch.confirm(topic, consumer))
                    || buffer.mustFetchAgain(partition)) {
                refused.add(partition);
                GroupMember.Place next = buffer.next(partition);
                if (next != null) {
                    ConsumerMember.seek(consumer, partition, next);
                }
            }
        }
        return refused;
    }

    private void add(List<ConsumerRecord<byte[], byte[]>> records, Set<Partition> refused) {
        for (int from = 0, to = 0; from < records.size(); from = to) {
            ConsumerRecord<byte[], byte[]> first = records.get(from);
            while (to < records.size()
                    && records.get(to).partition() == first.partition()
                    && records.get(to).topic().equals(first.topic())) {
                to++;
            }
            Partition partition = new Partition(first.topic(), first.partition());
            List<ConsumerRecord<byte[], byte[]>> ofPartition = records.subList(from, to);
            if (!buffer.isAssigned(partition) || !ascend(ofPartition)) {
                stop.because("A ConsumerInterceptor changed the topic, partition, offset or order of records, here "
                        + partition + "@" + first.offset() + ", so their position cannot be kept."
                        + " It may drop records, and change their keys, values and headers");
                buffer.invalidateAll();
                return;
            }
            if (!refused.contains(partition)) {
                buffer.add(
                        partition,
                        ofPartition.stream().map(ConsumerLoop::envelope).toList(),
                        records.get(to - 1).leaderEpoch().orElse(null));
            }
        }
    }

    private static boolean ascend(List<ConsumerRecord<byte[], byte[]>> records) {
        for (int i = 1; i < records.size(); i++) {
            if (records.get(i).offset() <= records.get(i - 1).offset()) {
                return false;
            }
        }
        return true;
    }

    private static Envelope envelope(ConsumerRecord<byte[], byte[]> record) {
        var headers = record.headers().toArray();
        return new Envelope(
                record.topic(),
                record.partition(),
                record.offset(),
                record.timestamp(),
                record.timestampType() == TimestampType.LOG_APPEND_TIME,
                record.key(),
                record.value(),
                headers.length == 0
                        ? List.of()
                        : Arrays.stream(headers)
                                .map(header -> new Header(header.key(), header.value()))
                                .toList());
    }

    @Override
    public void onPartitionsAssigned(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
        obstacles.joined();
        buffer.assign(own(partitions));
        consumer.pause(partitions);
        // A poll fails while a partition has no position. Nothing is fetched before the claim has set the real one.
        partitions.forEach(partition -> consumer.seek(partition, 0));
    }

    /** Waits for the running call, or its outside effects could come after those of the next owner's later records. */
    @Override
    public void onPartitionsRevokedBeforeCommit(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
        obstacles.waitingForLane();
        List<Assignment> ended = buffer.revoke(own(partitions));
        try {
            budget.endPoll(consumer);
            awaitRelease(ended);
            Map<TopicPartition, OffsetAndMetadata> offsets = offsetsToMirror(ended);
            if (!offsets.isEmpty()) {
                consumer.commitSync(offsets, timeout);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (KafkaException e) {
            log.debug("Kafka's offsets of " + partitions + " lag behind the positions until the next claim", e);
        } finally {
            reportLoss();
        }
    }

    private void awaitRelease(List<Assignment> ended) throws InterruptedException {
        long deadline = System.nanoTime() + revocationTimeout.toNanos();
        while (!buffer.awaitRelease(ended, member::hasRequests, ofNanos(deadline - System.nanoTime()))) {
            if (System.nanoTime() - deadline >= 0) {
                log.warn("The group cannot wait any longer for the call that is running, and gives " + ended
                        + " to another member, which repeats it. Set max.poll.interval.ms above the longest call");
                return;
            }
            member.refuse();
        }
    }

    @Override
    public void onPartitionsLost(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
        buffer.revoke(own(partitions));
        reportLoss();
    }

    /** A consumer that keeps some of its partitions reads on during a rebalance. */
    private void reportLoss() {
        if (buffer.assignments().isEmpty()) {
            obstacles.joining();
        } else {
            obstacles.polling();
        }
    }

    private static List<Partition> own(Collection<TopicPartition> partitions) {
        return partitions.stream().map(ConsumerMember::own).toList();
    }
}
