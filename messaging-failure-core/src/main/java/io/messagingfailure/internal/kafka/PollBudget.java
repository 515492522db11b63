package io.messagingfailure.internal.kafka;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the bytes that one poll returns. Kafka's own limits apply before decompression, so a small fetch can unpack to
 * hundreds of large records. Records beyond the budget are emptied as they are unpacked, cut from the poll before the
 * application's interceptors see it, and fetched again.
 */
final class PollBudget implements Deserializer<byte[]> {

    private static final String CONFIG_NAME = "messaging.poll-budget";
    private static final byte[] LEFT_OUT = new byte[0];

    private final ByteArrayDeserializer bytes = new ByteArrayDeserializer();
    private final Map<TopicPartition, OffsetAndMetadata> cuts = new HashMap<>();
    private final long budget;
    private long used;
    private @Nullable Headers current;
    private boolean leavingOut;
    private boolean pollIsOpen;
    private Map<TopicPartition, OffsetAndMetadata> reached = Map.of();

    PollBudget(long budget) {
        this.budget = budget;
    }

    /** Puts the budget's interceptor before those that the configuration has. */
    void install(Map<String, Object> config) {
        String name = ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG;
        List<Object> interceptors = new ArrayList<>(List.of(Cutter.class));
        interceptors.addAll(
                (List<?>) ConfigDef.parseType(name, config.getOrDefault(name, List.of()), ConfigDef.Type.LIST));
        config.put(name, interceptors);
        config.put(CONFIG_NAME, this);
    }

    /** Whether a poll has read something, if only a transaction marker, and has not been ended. */
    boolean hasOpenPoll() {
        return pollIsOpen;
    }

    /**
     * Seeks back to what the last poll left out. It must run before anything else uses the consumer's positions.
     *
     * @return where the partitions that the poll read from go on; empty if the poll has been ended before
     */
    Map<TopicPartition, OffsetAndMetadata> endPoll(Consumer<?, ?> consumer) {
        Map<TopicPartition, OffsetAndMetadata> next = reached;
        reached = Map.of();
        pollIsOpen = false;
        used = 0;
        current = null;
        if (!cuts.isEmpty()) {
            cuts.keySet().retainAll(consumer.assignment());
            cuts.forEach(consumer::seek);
            cuts.clear();
        }
        return next;
    }

    @Override
    public byte[] deserialize(String topic, byte[] data) {
        return data;
    }

    /** Kafka calls this for a record's key and then for its value, unless they are null. */
    @Override
    public byte[] deserialize(String topic, Headers headers, ByteBuffer data) {
        if (!isOfCurrentRecord(headers)) {
            current = headers;
            leavingOut = used >= budget;
            if (leavingOut) {
                // A header can be large itself, and until it has been read it keeps the whole unpacked record in
                // memory.
                for (Iterator<Header> each = headers.iterator(); each.hasNext(); ) {
                    each.next();
                    each.remove();
                }
            }
            used += size(headers);
        }
        if (leavingOut) {
            return LEFT_OUT;
        }
        used += data.remaining();
        return bytes.deserialize(topic, headers, data);
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean isOfCurrentRecord(Headers headers) {
        return headers == current;
    }

    private static long size(Headers headers) {
        long size = 0;
        for (Header header : headers) {
            size += new io.messagingfailure.deadletter.Header(header.key(), header.value()).size();
        }
        return size;
    }

    /** No deserializer sees a record with neither a key nor a value, so it is counted here. */
    private boolean isLeftOut(ConsumerRecord<byte[], byte[]> record, boolean isFirst) {
        if (record.key() != null || record.value() != null) {
            return record.key() == LEFT_OUT || record.value() == LEFT_OUT;
        }
        boolean leftOut = used >= budget && !isFirst;
        used += leftOut ? 0 : size(record.headers());
        return leftOut;
    }

    /** Ends each partition's records before the first that was left out. */
    ConsumerRecords<byte[], byte[]> cut(ConsumerRecords<byte[], byte[]> polled) {
        Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> kept = new LinkedHashMap<>();
        for (TopicPartition partition : polled.partitions()) {
            List<ConsumerRecord<byte[], byte[]>> records = polled.records(partition);
            int whole = 0;
            while (whole < records.size() && !isLeftOut(records.get(whole), whole == 0)) {
                whole++;
            }
            if (whole < records.size()) {
                cuts.put(partition, new OffsetAndMetadata(records.get(whole).offset()));
            }
            if (whole > 0) {
                kept.put(partition, records.subList(0, whole));
            }
        }
        reached = NextOffsets.of(polled);
        pollIsOpen = true;
        reached.putAll(cuts);
        return cuts.isEmpty() ? polled : NextOffsets.poll(kept, reached);
    }

    /** Public only because Kafka creates it. */
    public static final class Cutter implements ConsumerInterceptor<byte[], byte[]> {

        private @Nullable PollBudget budget;

        @Override
        public void configure(Map<String, ?> config) {
            budget = (PollBudget) config.get(CONFIG_NAME);
        }

        @Override
        public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
            return requireNonNull(budget).cut(records);
        }

        @Override
        public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

        @Override
        public void close() {}
    }
}
