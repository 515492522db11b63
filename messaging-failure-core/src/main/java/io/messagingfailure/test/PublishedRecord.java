package io.messagingfailure.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.deadletter.Header;
import io.messagingfailure.internal.json.JsonLibrary;
import io.messagingfailure.internal.relay.OutgoingRecord;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A record that the outbox would publish, in the bytes that the application's serializers gave it. */
public final class PublishedRecord {

    private final OutgoingRecord record;
    private final Supplier<JsonLibrary> mapper;

    PublishedRecord(OutgoingRecord record, Supplier<JsonLibrary> mapper) {
        this.record = record;
        this.mapper = mapper;
    }

    /** Its key as UTF-8 text. */
    public @Nullable String key() {
        return key(String.class);
    }

    /** Its key as {@link #value(Class)} gives the value, or from its bare text, as for a UUID or an enum. */
    public <T> @Nullable T key(Class<T> type) {
        byte[] key = record.key();
        boolean quotable = type != byte[].class && type != String.class && !Number.class.isAssignableFrom(type);
        if (quotable && key != null && key.length > 0 && "{[\"".indexOf(key[0]) < 0) {
            return mapper.get().read(mapper.get().write(new String(key, UTF_8)), type);
        }
        return read(key, type);
    }

    /** Its value as UTF-8 text, or null for a tombstone. */
    public @Nullable String value() {
        return value(String.class);
    }

    /** Its value: as it is for {@code byte[]}, from UTF-8 for {@code String}, and otherwise from JSON. */
    public <T> @Nullable T value(Class<T> type) {
        return read(record.value(), type);
    }

    /** Its last header of this name as UTF-8 text, or null if it has none. */
    public @Nullable String header(String name) {
        byte[] last = null;
        for (Header header : record.headers()) {
            last = header.name().equals(name) ? header.value() : last;
        }
        return read(last, String.class);
    }

    private <T> @Nullable T read(byte @Nullable [] bytes, Class<T> type) {
        if (bytes == null) {
            return null;
        }
        if (type == byte[].class || type == String.class) {
            return type.cast(type == String.class ? new String(bytes, UTF_8) : bytes);
        }
        return mapper.get().read(bytes, type);
    }

    @Override
    public String toString() {
        return key() + "=" + value();
    }
}
