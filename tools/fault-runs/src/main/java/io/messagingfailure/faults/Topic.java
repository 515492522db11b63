package io.messagingfailure.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** The topic that a workload is sent to, and the consumer group of the same name. */
final class Topic implements AutoCloseable {

    /** How far the group has got in one partition. */
    record Offsets(int partition, long committed, long end) {}

    private final Servers servers;
    private final String name;
    private final Workload workload;
    private final int partitions;
    private final KafkaProducer<byte[], byte[]> producer;
    private volatile @Nullable Exception failure;
    private volatile int sent;

    Topic(Servers servers, String name, Workload workload, int partitions) {
        this.servers = servers;
        this.name = name;
        this.workload = workload;
        this.partitions = partitions;
        servers.createTopic(name, partitions);
        producer = new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        servers.bootstrapServers(),
                        "compression.type",
                        "zstd",
                        "batch.size",
                        128 << 10,
                        "max.request.size",
                        4 << 20,
                        "reconnect.backoff.max.ms",
                        200),
                new ByteArraySerializer(),
                new ByteArraySerializer());
    }

    int sent() {
        return sent;
    }

    /** Sends the next records, up to but not including {@code end}. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void sendUpTo(int end) {
        for (int id = sent; id < end; id++) {
            ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(name, workload.key(id), workload.value(id));
            record.headers().add("origin", name.getBytes(UTF_8));
            producer.send(record, (metadata, refusal) -> {
                if (refusal != null) {
                    failure = refusal;
                }
            });
            sent = id + 1;
        }
    }

    /** Sends what is left, and waits until the broker has it all. */
    void sendAll() {
        sendUpTo(workload.size());
        producer.flush();
        if (failure != null) {
            throw new IllegalStateException("Kafka did not take a record", failure);
        }
    }

    List<Offsets> offsets() {
        List<TopicPartition> all = IntStream.range(0, partitions)
                .mapToObj(partition -> new TopicPartition(name, partition))
                .toList();
        var committed = servers.admin()
                .listConsumerGroupOffsets(name)
                .partitionsToOffsetAndMetadata()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
        var ends = servers.admin()
                .listOffsets(all.stream().collect(Collectors.toMap(each -> each, each -> OffsetSpec.latest())))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
        return all.stream()
                .map(each -> new Offsets(
                        each.partition(),
                        committed.getOrDefault(each, new OffsetAndMetadata(0)).offset(),
                        requireNonNull(ends.get(each)).offset()))
                .toList();
    }

    /** Whether the broker confirms that the application has no consumer in the group. */
    boolean hasEvicted(Application application) {
        return servers.admin()
                .describeConsumerGroups(List.of(name))
                .all()
                .toCompletionStage()
                .thenApply(groups -> requireNonNull(groups.get(name)).members().stream()
                        .noneMatch(member -> member.clientId().startsWith(application.name() + "-")))
                .exceptionally(unanswered -> false)
                .toCompletableFuture()
                .join();
    }

    /** The broker that leads each partition of the topic, and the partition that holds the group. */
    List<Integer> leaders() {
        List<Integer> leaders = new ArrayList<>();
        Progress.await("a leader", Duration.ofMillis(100), () -> {
            replicas().stream()
                    .map(TopicPartitionInfo::leader)
                    .filter(Objects::nonNull)
                    .map(Node::id)
                    .forEach(leaders::add);
            return !leaders.isEmpty();
        });
        return leaders;
    }

    /** Whether the cluster confirms that other brokers lead all those partitions. */
    boolean hasDropped(int broker) {
        return allPartitions(each -> each.leader() != null && each.leader().id() != broker);
    }

    boolean isFullyReplicated() {
        return allPartitions(each -> each.isr().size() == each.replicas().size());
    }

    private boolean allPartitions(Predicate<TopicPartitionInfo> condition) {
        List<TopicPartitionInfo> all = replicas();
        return !all.isEmpty() && all.stream().allMatch(condition);
    }

    /** It is empty if the brokers do not answer. */
    private List<TopicPartitionInfo> replicas() {
        return servers.admin()
                .describeTopics(List.of(name, "__consumer_offsets"), new DescribeTopicsOptions().timeoutMs(5_000))
                .allTopicNames()
                .toCompletionStage()
                .thenApply(topics -> topics.values().stream()
                        .flatMap(topic -> topic.partitions().stream())
                        .toList())
                .exceptionally(unanswered -> List.of())
                .toCompletableFuture()
                .join();
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }
}
