package io.messagingfailure.kafka;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.engine.control.LogRanges;
import io.messagingfailure.engine.port.Partition;
import io.messagingfailure.engine.runtime.HandlerInfo;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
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

    /** The topic's id, which is empty if the broker has none. */
    CompletableFuture<Optional<String>> id(String topic) {
        return requireNonNull(
                        admin().describeTopics(List.of(topic), new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
                                .topicNameValues()
                                .get(topic))
                .toCompletionStage()
                .toCompletableFuture()
                .thenApply(description -> Optional.ofNullable(description.topicId())
                        .filter(id -> !Uuid.ZERO_UUID.equals(id))
                        .map(Uuid::toString));
    }

    /** Asks for the first and the end offset of every partition that a handler reads. */
    public CompletableFuture<Map<Partition, LogRanges.Range>> ranges(HandlerInfo handler) {
        Admin client = admin();
        return client.listTopics(new ListTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
                .names()
                .toCompletionStage()
                .thenCompose(names -> client.describeTopics(
                                names.stream().filter(handler::reads).toList(),
                                new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
                        .allTopicNames()
                        .toCompletionStage())
                .thenCompose(topics -> offsets(client, topics.values(), OffsetSpec.earliest())
                        .thenCombine(offsets(client, topics.values(), OffsetSpec.latest()), Topics::between))
                .toCompletableFuture();
    }

    private static CompletionStage<Map<TopicPartition, ListOffsetsResultInfo>> offsets(
            Admin client, Collection<TopicDescription> topics, OffsetSpec which) {
        Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
        topics.forEach(topic -> topic.partitions()
                .forEach(partition -> wanted.put(new TopicPartition(topic.name(), partition.partition()), which)));
        return client.listOffsets(wanted, new ListOffsetsOptions().timeoutMs(TIMEOUT_MILLIS))
                .all()
                .toCompletionStage();
    }

    private static Map<Partition, LogRanges.Range> between(
            Map<TopicPartition, ListOffsetsResultInfo> starts, Map<TopicPartition, ListOffsetsResultInfo> ends) {
        Map<Partition, LogRanges.Range> ranges = new HashMap<>();
        starts.forEach((partition, start) -> ranges.put(
                new Partition(partition.topic(), partition.partition()),
                new LogRanges.Range(
                        start.offset(), requireNonNull(ends.get(partition)).offset())));
        return ranges;
    }

    CompletableFuture<Long> logStart(TopicPartition partition) {
        return admin().listOffsets(
                        Map.of(partition, OffsetSpec.earliest()), new ListOffsetsOptions().timeoutMs(TIMEOUT_MILLIS))
                .partitionResult(partition)
                .toCompletionStage()
                .toCompletableFuture()
                .thenApply(ListOffsetsResultInfo::offset);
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
