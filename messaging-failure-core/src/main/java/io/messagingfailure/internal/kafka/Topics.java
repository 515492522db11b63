package io.messagingfailure.internal.kafka;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.kafka.claim.GroupMember;
import io.messagingfailure.internal.kafka.claim.Stamp;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.runtime.LogRanges;
import io.messagingfailure.internal.runtime.LogTimes;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** What only an admin client can tell about a handler's topics. The client is created when it is first needed. */
public final class Topics implements AutoCloseable {

    private static final int TIMEOUT_MILLIS = 5_000;

    private final Map<String, Object> config;
    private final int timeoutMillis;
    private final LogPeek peek;
    private @Nullable Admin admin;

    /** Takes brokers and security from a consumer's configuration. */
    public Topics(Map<String, Object> consumerConfig) {
        config = new HashMap<>(consumerConfig);
        config.keySet()
                .removeIf(name -> ConsumerConfig.configNames().contains(name)
                        && !AdminClientConfig.configNames().contains(name));
        config.remove(AdminClientConfig.CLIENT_ID_CONFIG);
        Object timeout = config.remove(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG);
        peek = new LogPeek(config);
        timeoutMillis = timeout == null
                ? TIMEOUT_MILLIS
                : Math.min(TIMEOUT_MILLIS, Integer.parseInt(timeout.toString().trim()));
    }

    /** @param id null if the broker has none */
    record Description(@Nullable String id, int partitions) {}

    CompletableFuture<Description> describe(String topic) {
        return requireNonNull(
                        admin().describeTopics(List.of(topic), new DescribeTopicsOptions().timeoutMs(timeoutMillis))
                                .topicNameValues()
                                .get(topic))
                .toCompletionStage()
                .toCompletableFuture()
                .thenApply(found -> new Description(
                        found.topicId() == null || Uuid.ZERO_UUID.equals(found.topicId())
                                ? null
                                : found.topicId().toString(),
                        found.partitions().size()));
    }

    /** The cluster's id, which is empty if it has none. */
    CompletableFuture<Optional<String>> cluster() {
        return admin().describeCluster(new DescribeClusterOptions().timeoutMs(timeoutMillis))
                .clusterId()
                .toCompletionStage()
                .toCompletableFuture()
                .thenApply(Optional::ofNullable);
    }

    /** Those of a handler's topics that exist, and that it has rights on. */
    CompletableFuture<List<String>> names(HandlerInfo handler) {
        return admin().listTopics(new ListTopicsOptions().timeoutMs(timeoutMillis))
                .names()
                .toCompletionStage()
                .toCompletableFuture()
                .thenApply(names -> names.stream().filter(handler::reads).toList());
    }

    /** Every partition that a handler reads. */
    CompletableFuture<List<TopicPartition>> partitions(HandlerInfo handler) {
        Admin client = admin();
        return names(handler).thenCompose(names -> partitions(client, names));
    }

    private CompletionStage<List<TopicPartition>> partitions(Admin client, List<String> names) {
        return client.describeTopics(names, new DescribeTopicsOptions().timeoutMs(timeoutMillis))
                .allTopicNames()
                .toCompletionStage()
                .thenApply(topics -> topics.values().stream()
                        .flatMap(topic -> topic.partitions().stream()
                                .map(partition -> new TopicPartition(topic.name(), partition.partition())))
                        .toList());
    }

    /** Does what {@link LogRanges#of} says. */
    public CompletableFuture<Map<Partition, LogRanges.Range>> ranges(HandlerInfo handler) {
        Admin client = admin();
        var committed = client.listConsumerGroupOffsets(
                        handler.group(), new ListConsumerGroupOffsetsOptions().timeoutMs(timeoutMillis))
                .partitionsToOffsetAndMetadata()
                .toCompletionStage()
                .toCompletableFuture();
        return names(handler)
                .thenCompose(names -> {
                    if (names.isEmpty() || !names.containsAll(handler.topics())) {
                        throw new IllegalStateException("Kafka shows only the topics " + names);
                    }
                    return partitions(client, names);
                })
                .thenCompose(partitions -> {
                    var starts = offsets(client, partitions, OffsetSpec.earliest());
                    var ends = offsets(client, partitions, OffsetSpec.latest());
                    return CompletableFuture.allOf(starts, ends, committed)
                            .thenApply(all -> partitions.stream()
                                    .collect(Collectors.toMap(
                                            ConsumerMember::own,
                                            partition -> range(
                                                    handler.group(),
                                                    ConsumerMember.own(partition),
                                                    requireNonNull(starts.join().get(partition)),
                                                    requireNonNull(ends.join().get(partition)),
                                                    committed.join().get(partition)))));
                });
    }

    /** Does what {@link LogTimes#earliest} says. */
    public @Nullable Long earliest(Map<Partition, LogRanges.Range> unread) {
        return peek.earliest(unread);
    }

    private static LogRanges.Range range(
            String group, Partition partition, long start, long end, @Nullable OffsetAndMetadata committed) {
        if (committed == null) {
            return new LogRanges.Range(start, end, 0, 0);
        }
        GroupMember.Offset offset = new GroupMember.Offset(committed.offset(), committed.metadata());
        if (Stamp.isUndecided(offset)) {
            throw new IllegalStateException("The position in " + partition + " is in doubt");
        }
        return new LogRanges.Range(start, end, Stamp.emptyFrom(group, partition, offset), offset.offset());
    }

    /** How far a consumer could read each partition. Each leader answers, or fails to, by itself. */
    Map<TopicPartition, CompletableFuture<Long>> readableEnds(
            Collection<TopicPartition> partitions, IsolationLevel isolation) {
        ListOffsetsResult result = admin().listOffsets(
                        each(partitions, OffsetSpec.latest()),
                        new ListOffsetsOptions(isolation).timeoutMs(timeoutMillis));
        return partitions.stream()
                .collect(Collectors.toMap(
                        partition -> partition,
                        partition -> result.partitionResult(partition)
                                .toCompletionStage()
                                .toCompletableFuture()
                                .thenApply(ListOffsetsResult.ListOffsetsResultInfo::offset)));
    }

    CompletableFuture<Map<TopicPartition, Long>> ends(Collection<TopicPartition> partitions) {
        return offsets(admin(), partitions, OffsetSpec.latest());
    }

    private CompletableFuture<Map<TopicPartition, Long>> offsets(
            Admin client, Collection<TopicPartition> partitions, OffsetSpec which) {
        return client.listOffsets(each(partitions, which), new ListOffsetsOptions().timeoutMs(timeoutMillis))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .thenApply(found -> found.entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, entry -> entry.getValue().offset())));
    }

    private static Map<TopicPartition, OffsetSpec> each(Collection<TopicPartition> partitions, OffsetSpec which) {
        return partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> which));
    }

    private synchronized Admin admin() {
        if (admin == null) {
            admin = Admin.create(config);
        }
        return admin;
    }

    /** Closes the client. A later call creates another. */
    @Override
    public synchronized void close() {
        peek.close();
        if (admin != null) {
            admin.close(Duration.ZERO);
            admin = null;
        }
    }
}
