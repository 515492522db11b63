package io.messagingfailure.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.local.InstalledPostgres;
import io.messagingfailure.local.LocalKafka;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.springframework.util.FileSystemUtils;

/** A broker in a process of its own and PostgreSQL with fsync on, both on loopback. */
final class Servers implements AutoCloseable {

    private final Path directory = Files.createTempDirectory("benchmark-kafka");
    private final Process broker;
    private final InstalledPostgres postgres = InstalledPostgres.start();
    private final Admin admin;
    private final String bootstrap;
    private int names;

    Servers() throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        broker = new ProcessBuilder(
                        java,
                        "-Xms512m",
                        "-Xmx512m",
                        "-Dlog=broker",
                        "-cp",
                        System.getProperty("java.class.path"),
                        LocalKafka.class.getName(),
                        directory.toString(),
                        "0",
                        "group.initial.rebalance.delay.ms=200")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(broker::destroyForcibly));
        Profile.watch("broker", broker.pid());
        Profile.watch("PostgreSQL", postgres.pid());
        BufferedReader output = broker.inputReader(UTF_8);
        String ready = output.lines()
                .filter(line -> line.startsWith("Kafka is ready"))
                .findFirst()
                .orElseThrow();
        bootstrap = ready.substring(ready.lastIndexOf(' ') + 1);
        admin = Admin.create(client());
    }

    Map<String, Object> client() {
        return new HashMap<>(Map.of("bootstrap.servers", bootstrap));
    }

    String bootstrap() {
        return bootstrap;
    }

    String uniqueName(String prefix) {
        return prefix + ++names;
    }

    Sink newSink() {
        return new Sink(postgres.createDatabase());
    }

    /** Creates a topic whose keys are drawn from {@code keys}, and leaves it empty. */
    Topic emptyTopic(String name, int records, int keys) {
        admin.createTopics(List.of(new NewTopic(name, Topic.PARTITIONS, (short) 1)))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
        return new Topic(name, new Random(1).ints(records, 0, keys).toArray());
    }

    Topic filledTopic(String name, int records, int keys) {
        Topic topic = emptyTopic(name, records, keys);
        try (Producer<byte[], byte[]> producer = producer(20)) {
            IntStream.range(0, records).forEach(id -> send(producer, topic, id));
        }
        return topic;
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
        admin.alterConsumerGroupOffsets(group, starts)
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    @Override
    public void close() throws IOException {
        admin.close();
        broker.destroyForcibly().onExit().join();
        postgres.close();
        FileSystemUtils.deleteRecursively(directory);
    }
}
