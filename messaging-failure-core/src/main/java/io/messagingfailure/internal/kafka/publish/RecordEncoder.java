package io.messagingfailure.internal.kafka.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.deadletter.Header;
import io.messagingfailure.internal.json.JsonLibrary;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.relay.OutgoingRecord;
import io.messagingfailure.internal.relay.TraceHeaders;
import io.messagingfailure.outbox.Outbox;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.util.Assert;

/**
 * Does to a record what the application's producer would, up to its bytes: interceptors, serializers, the partitioner
 * and the limit on size. All of them need the application's own objects, so they cannot wait for the relay.
 */
public final class RecordEncoder implements AutoCloseable {

    private static final Log log = LogFactory.getLog(RecordEncoder.class);

    private static final Pattern TOPIC = Pattern.compile("(?!\\.{1,2}$)[A-Za-z0-9._-]{1,249}");

    private final SendSerializer keys;
    private final SendSerializer values;
    private final List<ProducerInterceptor<Object, Object>> interceptors = new ArrayList<>();
    private final @Nullable Partitioner partitioner;
    private final @Nullable Function<String, Cluster> clusters;
    private final TraceHeaders trace;
    private final int maxBytes;

    /**
     * @param clusters gives the partitions of a topic, if the application has a partitioner of its own; null if there is
     *     no broker to ask
     * @throws ClassNotFoundException if a serializer is missing
     */
    @SuppressWarnings("unchecked")
    public RecordEncoder(
            ProducerFactory<?, ?> factory,
            Supplier<JsonLibrary> mapper,
            TraceHeaders trace,
            @Nullable Function<String, Cluster> clusters,
            ClassLoader loader)
            throws ClassNotFoundException {
        Map<String, Object> properties = new HashMap<>(factory.getConfigurationProperties());
        properties.putIfAbsent(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, "unused");
        properties.putAll(KafkaBroker.RAW_BYTES);
        AbstractConfig config = new AbstractConfig(ProducerConfig.configDef(), properties, false);
        this.keys = new SendSerializer(factory, true, mapper, loader);
        this.values = new SendSerializer(factory, false, mapper, loader);
        config.getConfiguredInstances(ProducerConfig.INTERCEPTOR_CLASSES_CONFIG, ProducerInterceptor.class)
                .forEach(interceptors::add);
        this.partitioner = config.getConfiguredInstance(ProducerConfig.PARTITIONER_CLASS_CONFIG, Partitioner.class);
        this.clusters = clusters;
        this.trace = trace;
        this.maxBytes = config.getInt(ProducerConfig.MAX_REQUEST_SIZE_CONFIG);
    }

    /** Leaves {@code given} as it is, so that it can be sent again. */
    public OutgoingRecord encode(ProducerRecord<?, ?> given, UUID messageId) {
        ProducerRecord<Object, Object> record = intercept(new ProducerRecord<>(
                given.topic(),
                given.partition(),
                given.timestamp(),
                given.key(),
                given.value(),
                List.of(given.headers().toArray())));
        String topic = record.topic();
        if (!TOPIC.matcher(topic).matches()) {
            throw new InvalidTopicException(
                    "'" + topic
                            + "' is not a legal topic name. Use up to 249 ASCII letters, digits, dots, underscores and hyphens.");
        }
        Headers headers = record.headers().remove(Outbox.MESSAGE_ID);
        trace.forEach((name, text) -> headers.remove(name).add(name, text.getBytes(UTF_8)));
        byte[] key = keys.serialize(topic, headers, record.key());
        byte[] value = values.serialize(topic, headers, record.value());
        OutgoingRecord encoded = new OutgoingRecord(
                topic, partition(record, key, value), record.timestamp(), key, value, withId(headers, messageId), null);
        if (encoded.size() > maxBytes) {
            throw new RecordTooLargeException("The record for the topic " + topic + " takes " + encoded.size()
                    + " bytes, but the producer's max.request.size is " + maxBytes + ".");
        }
        return encoded;
    }

    /** As in Kafka's producer, an interceptor that fails is passed over. */
    private ProducerRecord<Object, Object> intercept(ProducerRecord<Object, Object> original) {
        ProducerRecord<Object, Object> record = original;
        for (ProducerInterceptor<Object, Object> interceptor : interceptors) {
            try {
                record = interceptor.onSend(record);
            } catch (RuntimeException e) {
                log.warn("The interceptor " + interceptor.getClass().getName() + " failed with "
                        + Failures.summaryWithFrames(e));
            }
        }
        return record;
    }

    private @Nullable Integer partition(ProducerRecord<?, ?> record, byte @Nullable [] key, byte @Nullable [] value) {
        if (record.partition() != null || partitioner == null || clusters == null) {
            return record.partition();
        }
        int partition = partitioner.partition(
                record.topic(), record.key(), key, record.value(), value, clusters.apply(record.topic()));
        Assert.isTrue(partition >= 0, () -> partitioner.getClass().getName() + " chose the partition " + partition);
        return partition;
    }

    static List<Header> withId(Headers headers, UUID messageId) {
        List<Header> all = new ArrayList<>();
        headers.forEach(header -> all.add(new Header(
                header.key(), header.value() == null ? null : header.value().clone())));
        all.add(new Header(Outbox.MESSAGE_ID, messageId.toString().getBytes(UTF_8)));
        return all;
    }

    @Override
    public void close() {
        Utils.closeQuietly(keys, "key serializer");
        Utils.closeQuietly(values, "value serializer");
        Utils.closeQuietly(partitioner, "partitioner");
        interceptors.forEach(interceptor -> Utils.closeQuietly(interceptor, "interceptor"));
    }
}
