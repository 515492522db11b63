package io.messagingfailure.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.local.LocalKafka;
import io.messagingfailure.outbox.Outbox;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** One real broker for all the tests of a JVM. Tests keep apart by using topics and groups of their own. */
public final class TestKafka {

    private static final AtomicInteger NAMES = new AtomicInteger();
    private static final LocalKafka BROKER = LocalKafka.start();
    private static final Admin ADMIN = Admin.create(Map.of("bootstrap.servers", BROKER.bootstrapServers()));

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            ADMIN.close(Duration.ZERO);
            BROKER.close();
        }));
    }

    private TestKafka() {}

    /** The shared broker. A test that stops a broker starts one of its own. */
    public static LocalKafka broker() {
        return BROKER;
    }

    /** The value for {@code bootstrap.servers}. */
    public static String bootstrapServers() {
        return BROKER.bootstrapServers();
    }

    /** A shared admin client; do not close it. */
    public static Admin admin() {
        return ADMIN;
    }

    /** A name for a topic or a group that no other test has. */
    public static String uniqueName(String prefix) {
        return prefix + "-" + NAMES.incrementAndGet();
    }

    /** Creates a topic and returns its unique name. */
    public static String newTopic(String prefix, int partitions) {
        String topic = uniqueName(prefix);
        BROKER.createTopic(topic, partitions);
        return topic;
    }

    /** A record of UTF-8 text, whose key and value may be null. */
    public static ProducerRecord<byte[], byte[]> record(String topic, String key, String value) {
        return new ProducerRecord<>(topic, bytes(key), bytes(value));
    }

    /** Sends one record of UTF-8 text and waits until it is stored. */
    public static RecordMetadata send(String topic, String key, String value) {
        return send(List.of(record(topic, key, value))).get(0);
    }

    /** Sends records in order and waits until they are stored. */
    public static List<RecordMetadata> send(List<ProducerRecord<byte[], byte[]>> records) {
        try (Producer<byte[], byte[]> producer = newProducer(Map.of())) {
            List<Future<RecordMetadata>> sent =
                    records.stream().map(producer::send).toList();
            producer.flush();
            return sent.stream().map(TestKafka::await).toList();
        }
    }

    /** A producer for the caller to close. */
    public static Producer<byte[], byte[]> newProducer(Map<String, ?> properties) {
        Map<String, Object> config = new HashMap<>(
                Map.of("bootstrap.servers", bootstrapServers(), "max.request.size", 8 << 20, "retry.backoff.ms", 10));
        config.putAll(properties);
        return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** All that a topic holds now, as text, partition after partition. */
    public static List<ConsumerRecord<String, String>> read(String servers, String topic) {
        try (var consumer = new KafkaConsumer<>(
                Map.<String, Object>of("bootstrap.servers", servers, "fetch.max.wait.ms", 10),
                new StringDeserializer(),
                new StringDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList();
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            List<ConsumerRecord<String, String>> records = new ArrayList<>();
            while (partitions.stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
            }
            records.sort(Comparator.comparing(ConsumerRecord::partition));
            return records;
        }
    }

    /** The same on the shared broker, without the repeats of a message id. */
    public static List<ConsumerRecord<String, String>> readOnce(String topic) {
        Set<String> ids = new HashSet<>();
        return read(bootstrapServers(), topic).stream()
                .filter(record -> ids.add(new String(
                        record.headers().lastHeader(Outbox.MESSAGE_ID).value(), UTF_8)))
                .toList();
    }

    /** Changes a setting of a topic. */
    public static void configure(String topic, String name, String value) {
        await(ADMIN.incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, topic),
                        List.of(new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET))))
                .all());
    }

    /** What a group has committed, with the metadata. */
    public static Map<TopicPartition, OffsetAndMetadata> committed(String group) {
        return await(ADMIN.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
    }

    /** A group's committed offset in one partition, or -1 if it has none. */
    public static long committedOffset(String group, String topic, int partition) {
        OffsetAndMetadata commit = committed(group).get(new TopicPartition(topic, partition));
        return commit == null ? -1 : commit.offset();
    }

    private static byte[] bytes(String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }

    private static <T> T await(Future<T> result) {
        try {
            return result.get(30, TimeUnit.SECONDS);
        } catch (InterruptedException | ExecutionException | TimeoutException e) {
            throw new IllegalStateException(e);
        }
    }
}
