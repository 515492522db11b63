package io.messagingfailure.internal.kafka;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.port.Partition;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * How far a poll has read, which may be past transaction markers and aborted records. Kafka's client says so with each
 * poll since 4.0. The 3.9 client has to be asked for its positions afterwards.
 */
final class NextOffsets {

    private static final @Nullable Method GETTER =
            ClassUtils.getMethodIfAvailable(ConsumerRecords.class, "nextOffsets");
    private static final @Nullable Constructor<?> CONSTRUCTOR =
            ClassUtils.getConstructorIfAvailable(ConsumerRecords.class, Map.class, Map.class);

    private NextOffsets() {}

    /** Whether {@link #of} tells all. If not, {@link #addPositions} tells the rest. */
    static boolean comeWithThePoll() {
        return GETTER != null;
    }

    /** A new map. With the 3.9 client it reaches only up to each partition's last record. */
    @SuppressWarnings("unchecked")
    static Map<TopicPartition, OffsetAndMetadata> of(ConsumerRecords<byte[], byte[]> polled) {
        if (GETTER != null) {
            return new HashMap<>((Map<TopicPartition, OffsetAndMetadata>)
                    requireNonNull(ReflectionUtils.invokeMethod(GETTER, polled)));
        }
        Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>();
        for (TopicPartition partition : polled.partitions()) {
            List<ConsumerRecord<byte[], byte[]>> records = polled.records(partition);
            if (!records.isEmpty()) {
                ConsumerRecord<byte[], byte[]> last = records.get(records.size() - 1);
                next.put(partition, new OffsetAndMetadata(last.offset() + 1, last.leaderEpoch(), ""));
            }
        }
        return next;
    }

    /** A poll of these records, with the offsets if the client has a place for them. */
    @SuppressWarnings({"unchecked", "removal"})
    static ConsumerRecords<byte[], byte[]> poll(
            Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> records,
            Map<TopicPartition, OffsetAndMetadata> next) {
        return CONSTRUCTOR == null
                ? new ConsumerRecords<>(records)
                : (ConsumerRecords<byte[], byte[]>) BeanUtils.instantiateClass(CONSTRUCTOR, records, next);
    }

    /**
     * Adds the partitions in which the consumer has read further than {@code next} and {@code before} say.
     *
     * @param before how far each claimed partition had been read before the poll
     */
    static Map<TopicPartition, OffsetAndMetadata> addPositions(
            Map<TopicPartition, OffsetAndMetadata> next, Map<Partition, Long> before, Consumer<?, ?> consumer) {
        Map<TopicPartition, OffsetAndMetadata> all = new HashMap<>(next);
        before.forEach((own, offset) -> {
            TopicPartition partition = ConsumerMember.kafka(own);
            OffsetAndMetadata known = next.getOrDefault(partition, new OffsetAndMetadata(offset));
            position(partition, consumer)
                    .filter(position -> position > known.offset())
                    .ifPresent(
                            position -> all.put(partition, new OffsetAndMetadata(position, known.leaderEpoch(), "")));
        });
        return all;
    }

    /** Empty while the consumer checks the position with a new leader. A later poll makes up for that. */
    private static Optional<Long> position(TopicPartition partition, Consumer<?, ?> consumer) {
        try {
            return Optional.of(consumer.position(partition, Duration.ZERO));
        } catch (KafkaException e) {
            return Optional.empty();
        }
    }
}
