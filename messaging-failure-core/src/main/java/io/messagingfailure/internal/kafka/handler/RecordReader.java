package io.messagingfailure.internal.kafka.handler;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Header;
import io.messagingfailure.internal.port.Decoded;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.core.ConsumerFactory;

/** Makes the very record that a consumer from the application's factory would return. Each lane has its own. */
public final class RecordReader implements AutoCloseable {

    private final DeserializerReader keys;
    private final DeserializerReader values;

    /**
     * @param overriddenKeys the properties that beat a deserializer instance on the factory
     * @throws InvalidHandlerException if a deserializer cannot be set up
     */
    public RecordReader(
            HandlerCode handler,
            ConsumerFactory<?, ?> factory,
            Map<String, Object> config,
            Set<String> overriddenKeys,
            ClassLoader classLoader) {
        Deserializers deserializers = new Deserializers(factory, config, overriddenKeys, classLoader);
        values = deserializers.asForConsumer(Part.VALUE, handler);
        try {
            keys = deserializers.asForConsumer(Part.KEY, handler);
        } catch (InvalidHandlerException e) {
            values.close();
            throw e;
        }
    }

    /** The argument of the item is a {@link ConsumerRecord}. */
    public Decoded decode(Envelope envelope) {
        try {
            Headers headers = copyHeaders(envelope);
            Object key = keys.readOrNull(envelope.topic(), headers, envelope.key());
            Object value = values.readOrNull(envelope.topic(), headers, envelope.value());
            return new Decoded.Item(record(envelope, key, value, headers), value, false, null, null, null);
        } catch (DeserializerReader.Failed e) {
            return new Decoded.Undecodable(requireNonNull(e.getCause()), true);
        } catch (Throwable e) {
            return new Decoded.Undecodable(e, false);
        }
    }

    static ConsumerRecord<?, ?> record(
            Envelope envelope, @Nullable Object key, @Nullable Object value, Headers headers) {
        return new ConsumerRecord<>(
                envelope.topic(),
                envelope.partition(),
                envelope.offset(),
                envelope.timestamp(),
                timestampType(envelope),
                size(envelope.key()),
                size(envelope.value()),
                key,
                value,
                headers,
                Optional.empty());
    }

    private static int size(byte @Nullable [] bytes) {
        return bytes == null ? ConsumerRecord.NULL_SIZE : bytes.length;
    }

    private static TimestampType timestampType(Envelope envelope) {
        if (envelope.timestamp() == ConsumerRecord.NO_TIMESTAMP) {
            return TimestampType.NO_TIMESTAMP_TYPE;
        }
        return envelope.appendTime() ? TimestampType.LOG_APPEND_TIME : TimestampType.CREATE_TIME;
    }

    static Headers copyHeaders(Envelope envelope) {
        Headers copy = new RecordHeaders();
        for (Header header : envelope.headers()) {
            byte[] value = header.value();
            copy.add(header.name(), value == null ? null : value.clone());
        }
        return copy;
    }

    @Override
    public void close() {
        keys.close();
        values.close();
    }
}
