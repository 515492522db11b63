package io.messagingfailure.internal.kafka;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.runtime.LogRanges;
import io.messagingfailure.internal.runtime.LogTimes;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** Reads the timestamps of single records, with a consumer of no group that is created when it is first needed. */
final class LogPeek implements AutoCloseable {

    private static final Log log = LogFactory.getLog(LogPeek.class);
    private static final Duration PATIENCE = ofSeconds(3);
    private static final Duration POLL = ofMillis(100);

    /** A broker sends a partition's first batch even if that is larger. */
    private static final int FETCH_BYTES = 16 * 1024;

    private final Map<String, Object> config;
    private @Nullable KafkaConsumer<byte[], byte[]> consumer;

    /** @param connection brokers and security */
    LogPeek(Map<String, Object> connection) {
        config = new HashMap<>(connection);
        config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        config.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        config.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, FETCH_BYTES);
        config.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, (int) POLL.toMillis());
    }

    /** Does what {@link LogTimes#earliest} says. */
    synchronized @Nullable Long earliest(Map<Partition, LogRanges.Range> unread) {
        Map<TopicPartition, LogRanges.Range> left = new HashMap<>();
        unread.forEach(
                (partition, range) -> left.put(new TopicPartition(partition.topic(), partition.number()), range));
        try {
            if (consumer == null) {
                consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
            }
            try {
                return read(consumer, left);
            } finally {
                consumer.unsubscribe();
            }
        } catch (KafkaException e) {
            log.debug("The age of " + unread.keySet() + " is unknown", e);
            return null;
        }
    }

    private static @Nullable Long read(
            KafkaConsumer<byte[], byte[]> reader, Map<TopicPartition, LogRanges.Range> left) {
        reader.assign(left.keySet());
        left.forEach((partition, range) -> reader.seek(partition, range.start()));
        long earliest = Long.MAX_VALUE;
        for (long end = System.nanoTime() + PATIENCE.toNanos(); !left.isEmpty() && System.nanoTime() - end < 0; ) {
            ConsumerRecords<byte[], byte[]> records = reader.poll(POLL);
            for (TopicPartition partition : records.partitions()) {
                long timestamp = records.records(partition).get(0).timestamp();
                earliest = timestamp < 0 ? earliest : Math.min(earliest, timestamp);
                left.remove(partition);
            }
            reader.pause(records.partitions());
            // What is left may be nothing but transaction markers.
            left.entrySet()
                    .removeIf(range -> reader.position(range.getKey(), PATIENCE)
                            >= range.getValue().end());
        }
        return left.isEmpty() ? earliest : null;
    }

    @Override
    public synchronized void close() {
        if (consumer != null) {
            consumer.close();
            consumer = null;
        }
    }
}
