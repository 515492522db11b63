package io.messagingfailure.internal.kafka.handler;

import java.io.Serial;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.core.log.LogAccessor;
import org.springframework.kafka.support.KafkaUtils;
import org.springframework.kafka.support.serializer.SerializationUtils;
import org.springframework.util.ClassUtils;

/** Reads with the application's deserializer. Lanes may share an instance, so each call holds its monitor. */
final class DeserializerReader implements PartReader {

    private static final LogAccessor LOG = new LogAccessor(DeserializerReader.class);

    private final Part part;
    private final Class<?> expected;
    private final Deserializer<?> deserializer;
    private final boolean ours;

    DeserializerReader(Part part, ResolvableType type, Deserializer<?> deserializer, boolean ours) {
        this.part = part;
        this.expected = ClassUtils.resolvePrimitiveIfNecessary(type.toClass());
        this.deserializer = deserializer;
        this.ours = ours;
    }

    DeserializerReader configured(Map<String, Object> config) {
        synchronized (deserializer) {
            try {
                deserializer.configure(new HashMap<>(config), part == Part.KEY);
            } catch (RuntimeException e) {
                close();
                throw e;
            }
        }
        return this;
    }

    @Override
    public Object read(String topic, Supplier<Headers> copy, byte[] bytes) {
        Object result = readOrNull(topic, copy.get(), bytes);
        if (result != null && expected.isInstance(result)) {
            return result;
        }
        String name = deserializer.getClass().getName();
        if (result == null) {
            throw new Failed(new UndecodableRecordException(
                    "%s returned null for a %s of %d bytes.".formatted(name, part, bytes.length)));
        }
        throw new UndecodableRecordException("%s returned a %s for the %s, but the handler takes %s."
                .formatted(name, result.getClass().getTypeName(), part, expected.getTypeName()));
    }

    /** Passes on a null that the deserializer means, but not one that stands for a failure. */
    @Nullable
    Object readOrNull(String topic, Headers headers, byte @Nullable [] bytes) {
        if (bytes == null) {
            return null;
        }
        Object result;
        try {
            synchronized (deserializer) {
                result = deserializer.deserialize(topic, headers, ByteBuffer.wrap(bytes.clone()));
            }
        } catch (Throwable e) {
            throw new Failed(e);
        }
        Throwable hidden = expected.isInstance(result) ? null : hiddenFailure(headers);
        if (hidden != null) {
            throw new Failed(hidden);
        }
        return result;
    }

    /**
     * What an ErrorHandlingDeserializer caught, however deeply it is wrapped. It leaves a header of a class of its own;
     * a plain header of that name came from the producer and is never deserialized.
     */
    private static @Nullable Throwable hiddenFailure(Headers headers) {
        Throwable failure = null;
        for (Header header : headers) {
            if (header.getClass() != RecordHeader.class
                    && header.key().startsWith(KafkaUtils.DESERIALIZER_EXCEPTION_HEADER_PREFIX)) {
                Throwable wrapper = SerializationUtils.byteArrayToDeserializationException(LOG, header);
                failure = wrapper == null ? null : wrapper.getCause();
            }
        }
        return failure;
    }

    @Override
    public void close() {
        if (ours) {
            Utils.closeQuietly(deserializer, part + " deserializer");
        }
    }

    /** Marks a failure as the deserializer's own. */
    static final class Failed extends RuntimeException {

        @Serial
        private static final long serialVersionUID = 1L;

        Failed(Throwable cause) {
            super(null, cause, false, false);
        }
    }
}
