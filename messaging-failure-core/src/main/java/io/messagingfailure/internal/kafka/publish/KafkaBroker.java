package io.messagingfailure.internal.kafka.publish;

import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.OutboxUnavailableException;
import io.messagingfailure.internal.port.Threads;
import io.messagingfailure.internal.relay.Broker;
import io.messagingfailure.internal.relay.OutboxRow;
import io.messagingfailure.internal.settle.Receipt;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** A producer of raw bytes with the application's brokers and security. It is created when it is first needed. */
public final class KafkaBroker implements Broker, AutoCloseable {

    static final Map<String, Object> RAW_BYTES = Map.of(
            ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class,
            ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);

    /** {@link Publication} keeps the order of a key only with one request at a time. */
    private static final Map<String, Object> SETTINGS = Map.of(
            ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1,
            ProducerConfig.ACKS_CONFIG, "all",
            ProducerConfig.LINGER_MS_CONFIG, 0,
            ProducerConfig.BATCH_SIZE_CONFIG, 32 << 10,
            ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 15_000,
            ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 30_000);

    private static final int MAX_BLOCK_MILLIS = 3_000;
    private static final long PARTITIONS_VALID_MILLIS = 30_000;

    private static final long COUNT_VALID_MILLIS = 1_000;

    private record Known(Cluster cluster, long at) {}

    private record Count(int partitions, long at) {}

    private final Supplier<Map<String, Object>> applicationConfig;
    private final InstantSource clock;
    private final Map<String, Known> known = new ConcurrentHashMap<>();
    private final Map<String, Count> counts = new ConcurrentHashMap<>();

    /** A send waits for a topic that is missing, which must hold up no other. */
    private final ExecutorService senders =
            Executors.newCachedThreadPool(work -> Threads.detached("messaging-outbox-sender", work));

    private final AtomicReference<@Nullable Producer<byte[], byte[]>> producer = new AtomicReference<>();

    public KafkaBroker(Supplier<Map<String, Object>> applicationConfig, InstantSource clock) {
        this.applicationConfig = applicationConfig;
        this.clock = clock;
    }

    @Override
    public CompletableFuture<Receipt> publish(List<OutboxRow> rows) {
        Publication publication = new Publication(rows, this, clock);
        senders.execute(publication::send);
        return publication.receipt();
    }

    /**
     * The topic's partitions, as they were last known. Only the first call for a topic waits for Kafka.
     *
     * @throws OutboxUnavailableException if they have never been known
     */
    public Cluster cluster(String topic) {
        Known last = known.get(topic);
        if (last == null) {
            try {
                return describe(topic);
            } catch (RuntimeException e) {
                throw new OutboxUnavailableException(
                        "The application's partitioner needs the partitions of the topic " + topic
                                + ", but Kafka did not give them (" + Failures.summary(e) + ").",
                        e);
            }
        }
        if (clock.millis() - last.at() >= PARTITIONS_VALID_MILLIS
                && known.replace(topic, last, new Known(last.cluster(), clock.millis()))) {
            var unused = senders.submit(() -> describe(topic));
        }
        return last.cluster();
    }

    private Cluster describe(String topic) {
        List<PartitionInfo> partitions = producer().partitionsFor(topic);
        List<Node> nodes = partitions.stream()
                .flatMap(partition -> Stream.of(partition.replicas()))
                .distinct()
                .toList();
        Cluster cluster = new Cluster(null, nodes, partitions, Set.of(), Set.of());
        known.put(topic, new Known(cluster, clock.millis()));
        return cluster;
    }

    /**
     * How many partitions the topic had at most a second ago. The relay's producer may not have looked for minutes, and
     * looks again only by waiting out {@code max.block.ms}, so a new one asks.
     */
    int countPartitions(String topic) {
        Count last = counts.get(topic);
        if (last != null && Math.abs(clock.millis() - last.at()) < COUNT_VALID_MILLIS) {
            return last.partitions();
        }
        Map<String, Object> config = config();
        config.computeIfPresent(ProducerConfig.CLIENT_ID_CONFIG, (name, id) -> id + "-" + topic);
        config.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, false);
        try (Producer<byte[], byte[]> fresh = new KafkaProducer<>(config)) {
            int partitions = fresh.partitionsFor(topic).size();
            counts.put(topic, new Count(partitions, clock.millis()));
            return partitions;
        }
    }

    synchronized Producer<byte[], byte[]> producer() {
        Assert.state(!senders.isShutdown(), "The application is shutting down");
        Producer<byte[], byte[]> current = producer.get();
        if (current == null) {
            current = new KafkaProducer<>(config());
            producer.set(current);
        }
        return current;
    }

    private Map<String, Object> config() {
        Map<String, Object> config = new HashMap<>(applicationConfig.get());
        config.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        config.remove(ProducerConfig.INTERCEPTOR_CLASSES_CONFIG);
        config.remove(ProducerConfig.PARTITIONER_CLASS_CONFIG);
        config.computeIfPresent(ProducerConfig.CLIENT_ID_CONFIG, (name, id) -> id + "-outbox");
        config.merge(
                ProducerConfig.MAX_BLOCK_MS_CONFIG,
                MAX_BLOCK_MILLIS,
                (own, most) -> Math.min(Long.parseLong(own.toString().strip()), MAX_BLOCK_MILLIS));
        config.putAll(RAW_BYTES);
        config.putAll(SETTINGS);
        return config;
    }

    boolean isCurrent(Producer<byte[], byte[]> used) {
        return used.equals(producer.get());
    }

    /** Makes the producer drop what it has not sent. Its own thread may call this. The next send gets a new one. */
    void abandon(Producer<byte[], byte[]> used) {
        producer.compareAndSet(used, null);
        used.close(Duration.ZERO);
    }

    @Override
    public synchronized void close() {
        senders.shutdown();
        Producer<byte[], byte[]> current = producer.get();
        if (current != null) {
            abandon(current);
        }
    }
}
