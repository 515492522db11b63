package io.messagingfailure.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.local.LocalDatabase;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** One JVM's use of the broker and the database. */
final class Servers implements AutoCloseable {

    private final String bootstrap;
    private final Supplier<LocalDatabase> databases;
    private final Admin admin;
    private final Map<String, Topic> filled = new HashMap<>();
    private int names;

    Servers(String bootstrap, Supplier<LocalDatabase> databases) {
        this.bootstrap = bootstrap;
        this.databases = databases;
        this.admin = Admin.create(client());
    }

    Map<String, Object> client() {
        return new HashMap<>(Map.of("bootstrap.servers", bootstrap));
    }

    Map<String, Object> consumer() {
        Map<String, Object> config = client();
        config.put("auto.offset.reset", "earliest");
        config.put("enable.auto.commit", false);
        return config;
    }

    String bootstrap() {
        return bootstrap;
    }

    String uniqueName(String prefix) {
        return prefix + ProcessHandle.current().pid() + "-" + ++names;
    }

    Sink newSink() {
        return Sink.create(databases.get());
    }

    /** Creates a topic whose keys are drawn from {@code keys}, and leaves it empty. */
    Topic emptyTopic(String name, int records, int keys) {
        join(admin.createTopics(List.of(new NewTopic(name, Topic.PARTITIONS, (short) 1)))
                .all());
        return Topic.drawn(name, records, keys);
    }

    String topicWithAppendTimes(String name) {
        join(admin.createTopics(List.of(new NewTopic(name, Topic.PARTITIONS, (short) 1)
                        .configs(Map.of("message.timestamp.type", "LogAppendTime"))))
                .all());
        return name;
    }

    long recordsIn(String topic) {
        Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
        IntStream.range(0, Topic.PARTITIONS).forEach(p -> ends.put(new TopicPartition(topic, p), OffsetSpec.latest()));
        return join(admin.listOffsets(ends).all()).values().stream()
                .mapToLong(end -> end.offset())
                .sum();
    }

    /** The first JVM that asks for a topic fills it. */
    Topic filledTopic(String name, int records, int keys) {
        return filled.computeIfAbsent(name, unused -> {
            if (join(admin.listTopics().names()).contains(name)) {
                return Topic.drawn(name, records, keys);
            }
            Topic topic = emptyTopic(name, records, keys);
            try (Producer<byte[], byte[]> producer = producer(20)) {
                IntStream.range(0, records).forEach(id -> send(producer, topic, id));
            }
            return topic;
        });
    }

    Producer<byte[], byte[]> producer(int lingerMillis) {
        Map<String, Object> config = client();
        config.put("linger.ms", lingerMillis);
        config.put("max.in.flight.requests.per.connection", 1);
        config.put("batch.size", 128 * 1024);
        return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** A record that is not delivered shows in the audit. */
    static void send(Producer<byte[], byte[]> producer, Topic topic, int id) {
        var unused = producer.send(
                new ProducerRecord<>(topic.name(), topic.key(id).getBytes(UTF_8), Order.json(id, topic.key(id))));
    }

    void rewind(String group, Topic topic) {
        Map<TopicPartition, OffsetAndMetadata> starts = new HashMap<>();
        IntStream.range(0, Topic.PARTITIONS)
                .forEach(p -> starts.put(new TopicPartition(topic.name(), p), new OffsetAndMetadata(0)));
        join(admin.alterConsumerGroupOffsets(group, starts).all());
    }

    private static <T> T join(KafkaFuture<T> future) {
        return future.toCompletionStage().toCompletableFuture().join();
    }

    @Override
    public void close() {
        admin.close();
    }
}
