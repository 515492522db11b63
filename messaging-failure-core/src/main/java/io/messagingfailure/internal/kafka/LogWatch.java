package io.messagingfailure.internal.kafka;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.kafka.claim.Buffer;
import io.messagingfailure.internal.kafka.claim.ClaimSettings;
import io.messagingfailure.internal.kafka.claim.GroupMember;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.LogId;
import io.messagingfailure.internal.port.Partition;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Notices when the log changes under the consumer: another cluster, a topic that is created again, and records that
 * are deleted at either end. It runs on the consumer's thread.
 */
final class LogWatch {

    private static final Log log = LogFactory.getLog(LogWatch.class);

    /** A consumer reaches another log only after a metadata update, or on a new connection. */
    private record Route(long updates, Object connections) {}

    private record KnownId(LogId id, Route route) {}

    private final ConsumerSettings settings;
    private final Buffer buffer;
    private final Topics topics;
    private final MetadataUpdates updates;
    private final Duration timeout;
    private final Map<String, KnownId> ids = new HashMap<>();

    private @Nullable Metric connections;

    LogWatch(ConsumerSettings settings, Buffer buffer, Topics topics, MetadataUpdates updates) {
        this.settings = settings;
        this.buffer = buffer;
        this.topics = topics;
        this.updates = updates;
        this.timeout = settings.requestTimeout();
    }

    /**
     * Ends the claims that were made on another log of this name, before polled records reach the lane. A new log can
     * outgrow the old offset unnoticed, and its records from there on would run twice. Kafka is asked only if the
     * consumer's route has changed.
     *
     * @return false if it is not known which log the records are from
     */
    boolean confirm(String topic, Consumer<?, ?> consumer) {
        if (!hasMetadata(topic, consumer)) {
            ids.remove(topic);
            return false;
        }
        Route route = new Route(updates.count(), connections(consumer));
        KnownId known = ids.get(topic);
        try {
            if (known == null || !known.route().equals(route)) {
                LogId id = topics.cluster()
                        .thenCombine(
                                topics.describe(topic), (cluster, found) -> new LogId(cluster.orElse(null), found.id()))
                        .get(timeout.toMillis(), TimeUnit.MILLISECONDS);
                known = new KnownId(id, route);
                ids.put(topic, known);
            }
            buffer.topicIs(topic, known.id());
            // One address can lead the consumer and the admin client to different clusters.
            buffer.topicIs(topic, new LogId(updates.cluster(), null));
            return true;
        } catch (ExecutionException | TimeoutException e) {
            log.warn("Group '" + settings.handler().group() + "' cannot confirm the id of " + topic
                    + ", and reads its records again: " + Failures.summary(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return false;
    }

    /**
     * A consumer that has lost all brokers forgets its metadata, and tells nobody. Until it has new metadata it fetches
     * by name, from whoever answers at the old leader's address.
     */
    private static boolean hasMetadata(String topic, Consumer<?, ?> consumer) {
        try {
            return !consumer.partitionsFor(topic, Duration.ZERO).isEmpty();
        } catch (KafkaException e) {
            return false;
        }
    }

    /** How many connections the consumer has made. */
    private Object connections(Consumer<?, ?> consumer) {
        if (connections == null) {
            connections = consumer.metrics().values().stream()
                    .filter(metric -> metric.metricName().name().equals("connection-creation-total"))
                    .findFirst()
                    .orElse(null);
        }
        return connections == null ? 0 : connections.metricValue();
    }

    void forgetConsumer() {
        ids.clear();
        connections = null;
    }

    /** Reading goes on behind what retention has deleted. Anything else is for the next claim to judge. */
    void outOfRange(OffsetOutOfRangeException failure, Consumer<?, ?> consumer) {
        Map<TopicPartition, Long> starts = consumer.beginningOffsets(failure.partitions(), timeout);
        Map<TopicPartition, Long> ends = consumer.endOffsets(failure.partitions(), timeout);
        failure.offsetOutOfRangePartitions().forEach((kafka, offset) -> {
            Partition partition = ConsumerMember.own(kafka);
            long start = requireNonNull(starts.get(kafka));
            if (failure instanceof LogTruncationException truncation) {
                OffsetAndMetadata fork = truncation.divergentOffsets().get(kafka);
                buffer.logEndsAt(partition, fork == null ? start : fork.offset());
            } else if (offset < start && settings.reset() != ClaimSettings.Reset.NONE) {
                if (!confirm(kafka.topic(), consumer)) {
                    return;
                }
                if (buffer.next(partition) != null) {
                    buffer.reportDeleted(partition, offset, start);
                    buffer.reached(partition, new GroupMember.Place(start, null));
                }
            } else {
                buffer.logEndsAt(partition, requireNonNull(ends.get(kafka)));
            }
            consumer.seek(kafka, start);
        });
    }
}
