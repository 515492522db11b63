package io.messagingfailure.kafka;

import java.nio.ByteBuffer;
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
            // Until it has been read, a header keeps the whole unpacked record in memory.
            headers.forEach(header -> {
                var unusedKey = header.key();
                var unusedValue = header.value();
            });
            return LEFT_OUT;
        }
        used += data.remaining();
        return bytes.deserialize(topic, headers, data);
    }
}
