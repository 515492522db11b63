package io.messagingfailure.kafka;

import java.nio.ByteBuffer;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the bytes that one poll returns. Kafka's own limits apply before decompression, so a small fetch can unpack to
 * hundreds of large records. Values beyond the budget are left out, and the consumer seeks back to them.
 */
final class PollBudget implements Deserializer<byte[]> {

    private static final byte[] LEFT_OUT = new byte[0];

    private final ByteArrayDeserializer bytes = new ByteArrayDeserializer();
    private final long budget;
    private long used;

    PollBudget(long budget) {
        this.budget = budget;
    }

    void reset() {
        used = 0;
    }

    static boolean isLeftOut(byte @Nullable [] value) {
        return value == LEFT_OUT;
    }

    @Override
    public byte[] deserialize(String topic, byte[] data) {
        return data;
    }

    @Override
    public byte[] deserialize(String topic, Headers headers, ByteBuffer data) {
        if (used >= budget) {
            // A header can be large itself, and until it has been read it keeps the whole unpacked record in memory.
            for (Header header : headers.toArray()) {
                headers.remove(header.key());
            }
            return LEFT_OUT;
        }
        used += data.remaining();
        for (Header header : headers) {
            byte[] value = header.value();
            used += value == null ? 0 : value.length;
        }
        return bytes.deserialize(topic, headers, data);
    }
}
