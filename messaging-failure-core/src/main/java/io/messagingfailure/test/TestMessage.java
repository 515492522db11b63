package io.messagingfailure.test;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Header;
import io.messagingfailure.internal.json.JsonLibrary;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A message with a key or headers, or a tombstone. It is immutable. As a key, a value or a header, {@code byte[]} is
 * sent as it is, a {@code String} as UTF-8, and any other object as JSON.
 */
public final class TestMessage {

    private record Pair(String name, @Nullable Object value) {}

    private final @Nullable Object key;
    private final @Nullable Object value;
    private final List<Pair> headers;

    private TestMessage(@Nullable Object key, @Nullable Object value, List<Pair> headers) {
        this.key = key;
        this.value = value;
        this.headers = headers;
    }

    /** A message with no key and no headers. */
    public static TestMessage of(Object value) {
        return new TestMessage(
                null,
                requireNonNull(value, "A message is null. For a tombstone, use TestMessage.tombstone(key)"),
                List.of());
    }

    /** A message with a key and no value. */
    public static TestMessage tombstone(Object key) {
        return new TestMessage(key, null, List.of());
    }

    /** The same message with this key. */
    public TestMessage key(@Nullable Object newKey) {
        return new TestMessage(newKey, value, headers);
    }

    /** The same message with one more header. */
    public TestMessage header(String name, @Nullable Object headerValue) {
        return new TestMessage(
                key,
                value,
                Stream.concat(headers.stream(), Stream.of(new Pair(name, headerValue)))
                        .toList());
    }

    Envelope toRecord(String topic, long offset, long timestamp, Supplier<JsonLibrary> mapper) {
        List<Header> encoded = headers.stream()
                .map(header -> new Header(header.name(), bytes(header.value(), mapper)))
                .toList();
        return new Envelope(topic, 0, offset, timestamp, false, bytes(key, mapper), bytes(value, mapper), encoded);
    }

    private static byte @Nullable [] bytes(@Nullable Object part, Supplier<JsonLibrary> mapper) {
        if (part == null) {
            return null;
        }
        if (part instanceof byte[] bytes) {
            return bytes.clone();
        }
        return part instanceof String text ? text.getBytes(UTF_8) : mapper.get().write(part);
    }
}
