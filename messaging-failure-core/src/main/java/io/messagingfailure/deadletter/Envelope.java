package io.messagingfailure.deadletter;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A record exactly as Kafka delivered it. The arrays are not copied; do not change them.
 *
 * @param topic the topic that it came from
 * @param partition its partition
 * @param offset its offset, which repeats if the topic is created again
 * @param timestamp its timestamp in epoch milliseconds, or -1 if it has none
 * @param appendTime whether the broker set the timestamp, and not the producer
 * @param key its key; null is distinct from empty
 * @param value its value; null is a tombstone
 * @param headers its headers, in order
 */
public record Envelope(
        String topic,
        int partition,
        long offset,
        long timestamp,
        boolean appendTime,
        byte @Nullable [] key,
        byte @Nullable [] value,
        List<Header> headers) {

    /** Copies the list of headers. */
    public Envelope {
        headers = List.copyOf(headers);
    }

    /** The same record with another value. */
    public Envelope withValue(byte @Nullable [] newValue) {
        return new Envelope(topic, partition, offset, timestamp, appendTime, key, newValue, headers);
    }

    /** The same record with other headers. */
    public Envelope withHeaders(List<Header> newHeaders) {
        return new Envelope(topic, partition, offset, timestamp, appendTime, key, value, newHeaders);
    }

    /** About how many bytes the key, the value and the headers take in memory. */
    public int size() {
        long size = (long) length(key) + length(value);
        for (Header header : headers) {
            size += header.size();
        }
        return (int) Math.min(size, Integer.MAX_VALUE);
    }

    private static int length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Envelope that
                && topic.equals(that.topic)
                && partition == that.partition
                && offset == that.offset
                && timestamp == that.timestamp
                && appendTime == that.appendTime
                && Arrays.equals(key, that.key)
                && Arrays.equals(value, that.value)
                && headers.equals(that.headers);
    }

    @Override
    public int hashCode() {
        return Objects.hash(topic, partition, offset);
    }

    /** Gives the origin alone, as {@code topic-partition@offset}. */
    @Override
    public String toString() {
        return topic + "-" + partition + "@" + offset;
    }
}
