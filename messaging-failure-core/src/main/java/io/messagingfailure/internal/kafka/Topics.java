package io.messagingfailure.internal.kafka;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.runtime.LogRanges;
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
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** What only an admin client can tell about a handler's topics. The client is created when it is first needed. */
public final class Topics implements AutoCloseable {

    private static final int TIMEOUT_MILLIS = 5_000;

    private final Map<String, Object> config;
    private @Nullable Admin admin;

    /** Takes brokers and security from a consumer's configuration. */
    public Topics(Map<String, Object> consumerConfig) {
        config = new HashMap<>(consumerConfig);
        config.keySet()
                .removeIf(name -> ConsumerConfig.configNames().contains(name)
                        && !AdminClientConfig.configNames().contains(name));
        config.remove(AdminClientConfig.CLIENT_ID_CONFIG);
        config.remove(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG);
    }

    /** @param id null if the broker has none */
    record Description(@Nullable String id, int partitions) {}

    CompletableFuture<Description> describe(String topic) {
        return requireNonNull(
                        admin().describeTopics(List.of(topic), new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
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
        return admin().describeCluster(new DescribeClusterOptions().timeoutMs(TIMEOUT_MILLIS))
                .clusterId()
                .toCompletionStage()
                .toCompletableFuture()
                .thenApply(Optional::ofNullable);
    }

    /** Every partition that a handler reads. */
    CompletableFuture<List<TopicPartition>> partitions(HandlerInfo handler) {
        return partitions(admin(), handler).toCompletableFuture();
    }

    private static CompletionStage<List<TopicPartition>> partitions(Admin client, HandlerInfo handler) {
        return client.listTopics(new ListTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
                .names()
                .toCompletionStage()
                .thenCompose(names -> client.describeTopics(
                                names.stream().filter(handler::reads).toList(),
                                new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
                        .allTopicNames()
                        .toCompletionStage())
                .thenApply(topics -> topics.values().stream()
                        .flatMap(topic -> topic.partitions().stream()
                                .map(partition -> new TopicPartition(topic.name(), partition.partition())))
                        .toList());
    }

    /** Asks for the first and the end offset of every partition that a handler reads. */
    public CompletableFuture<Map<Partition, LogRanges.Range>> ranges(HandlerInfo handler) {
        Admin client = admin();
        return partitions(client, handler)
                .thenCompose(partitions -> offsets(client, partitions, OffsetSpec.earliest())
                        .thenCombine(offsets(client, partitions, OffsetSpec.latest()), Topics::between))
                .toCompletableFuture();
    }

    CompletableFuture<Map<TopicPartition, Long>> ends(Collection<TopicPartition> partitions) {
        return offsets(admin(), partitions, OffsetSpec.latest()).toCompletableFuture();
    }

    private static CompletionStage<Map<TopicPartition, Long>> offsets(
            Admin client, Collection<TopicPartition> partitions, OffsetSpec which) {
        Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
        partitions.forEach(partition -> wanted.put(partition, which));
        return client.listOffsets(wanted, new ListOffsetsOptions().timeoutMs(TIMEOUT_MILLIS))
                .all()
                .toCompletionStage()
                .thenApply(found -> found.entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, entry -> entry.getValue().offset())));
    }

    private static Map<Partition, LogRanges.Range> between(
            Map<TopicPartition, Long> starts, Map<TopicPartition, Long> ends) {
        Map<Partition, LogRanges.Range> ranges = new HashMap<>();
        starts.forEach((partition, start) -> ranges.put(
                new Partition(partition.topic(), partition.partition()),
                new LogRanges.Range(start, requireNonNull(ends.get(partition)))));
        return ranges;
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
        if (admin != null) {
            admin.close(Duration.ZERO);
            admin = null;
        }
    }
}
