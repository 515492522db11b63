package io.messagingfailure.internal.relay;

import io.messagingfailure.deadletter.Header;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record as Kafka is to get it. The arrays are not copied.
 *
 * @param partition null to go by the key
 * @param timestamp null for the time of publishing
 * @param deadLetterOf the handler, if this is the copy of a dead letter. A copy keeps no order with other records.
 */
@SuppressWarnings("ArrayRecordComponent")
public record OutgoingRecord(
        String topic,
        @Nullable Integer partition,
        @Nullable Long timestamp,
        byte @Nullable [] key,
        byte @Nullable [] value,
        List<Header> headers,
        @Nullable String deadLetterOf) {

    private static final int BATCH_OVERHEAD = 97;
    private static final int HEADER_OVERHEAD = 10;

    /** The most bytes that it takes in a batch of its own, before compression. */
    public long size() {
        long size = BATCH_OVERHEAD + length(key) + length(value);
        for (Header header : headers) {
            size += HEADER_OVERHEAD + header.name().length() + length(header.value());
        }
        return size;
    }

    private static long length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }

    /** Leaves out what may be confidential. */
    @Override
    public String toString() {
        return "a record for " + topic;
    }
}
