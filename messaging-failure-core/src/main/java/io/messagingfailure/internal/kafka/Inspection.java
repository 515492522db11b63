package io.messagingfailure.internal.kafka;

import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.kafka.claim.Assignment;
import io.messagingfailure.internal.kafka.claim.GroupMember;
import io.messagingfailure.internal.port.LogId;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;

/** Gathers what Kafka knows of some partitions, on the lane's thread. */
record Inspection(
        ConsumerMember member, ConsumerSettings settings, Topics topics, MetadataUpdates updates, InstantSource clock) {

    /** A record that is dated later than this says nothing about when it was written. */
    private static final Duration CLOCK_SKEW = ofSeconds(5);

    Map<Assignment, GroupMember.Facts> of(List<Assignment> assignments) {
        Duration timeout = settings.requestTimeout();
        Set<TopicPartition> partitions = assignments.stream()
                .map(assignment -> ConsumerMember.kafka(assignment.partition()))
                .collect(Collectors.toSet());
        partitions.forEach(partition -> settings.checkSoleReader(partition.topic()));
        // The ids come first: if a topic is created again meanwhile, the next check of ids then notices.
        Map<String, Topics.Description> described = new HashMap<>();
        partitions.forEach(partition ->
                described.computeIfAbsent(partition.topic(), topic -> member.await(topics.describe(topic))));
        String cluster = member.await(topics.cluster()).orElse(null);
        if (!Objects.equals(cluster, updates.cluster())) {
            throw new GroupMember.UnavailableException(
                    "its brokers' address leads to two clusters, " + cluster + " and " + updates.cluster(), null);
        }
        Map<TopicPartition, OffsetAndMetadata> committed =
                member.ask(assignments, consumer -> consumer.committed(partitions, timeout));
        Map<TopicPartition, Long> starts =
                member.ask(assignments, consumer -> consumer.beginningOffsets(partitions, timeout));
        Map<TopicPartition, Long> newFrom = firstSince(updates.onClusterSince(), assignments, partitions);
        Duration lookBack = settings.resetDuration();
        Map<TopicPartition, Long> resets = lookBack == null
                ? newFrom
                : firstSince(Math.max(0, clock.millis() - lookBack.toMillis()), assignments, partitions);
        // The consumer's own end stops before an open transaction, and an offset may lie beyond that.
        Map<TopicPartition, Long> ends = member.await(topics.ends(partitions));

        Map<Assignment, GroupMember.Facts> facts = new HashMap<>();
        for (Assignment assignment : assignments) {
            TopicPartition partition = ConsumerMember.kafka(assignment.partition());
            Topics.Description topic = requireNonNull(described.get(partition.topic()));
            OffsetAndMetadata offset = committed.get(partition);
            facts.put(
                    assignment,
                    new GroupMember.Facts(
                            offset == null ? null : new GroupMember.Offset(offset.offset(), offset.metadata()),
                            offset(starts, partition),
                            offset(ends, partition),
                            offset(newFrom, partition),
                            offset(resets, partition),
                            new LogId(cluster, topic.id()),
                            topic.partitions()));
        }
        return facts;
    }

    /** The first record of each partition that was written at {@code time} or later, or else its end. */
    private Map<TopicPartition, Long> firstSince(
            long time, List<Assignment> assignments, Set<TopicPartition> partitions) {
        Duration timeout = settings.requestTimeout();
        // The ends come first, so that a record which arrives in between counts as new.
        Map<TopicPartition, Long> first =
                new HashMap<>(member.ask(assignments, consumer -> consumer.endOffsets(partitions, timeout)));
        Map<TopicPartition, Long> times =
                partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> time));
        Map<TopicPartition, OffsetAndTimestamp> found =
                member.ask(assignments, consumer -> consumer.offsetsForTimes(times, timeout));
        found.forEach((partition, record) -> {
            if (record != null && record.timestamp() <= clock.millis() + CLOCK_SKEW.toMillis()) {
                first.put(partition, record.offset());
            }
        });
        return first;
    }

    private static long offset(Map<TopicPartition, Long> offsets, TopicPartition partition) {
        Long offset = offsets.get(partition);
        if (offset == null) {
            throw new GroupMember.UnavailableException("Kafka has no offsets for " + partition, null);
        }
        return offset;
    }
}
