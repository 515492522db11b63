package io.messagingfailure.internal.port;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** What deduplication knows a message by: 128 bits of a hash. It is stored, so it must never change. */
public record MessageId(long high, long low) implements Comparable<MessageId> {

    /** The start of the SHA-256 of the text in UTF-8. */
    public static MessageId of(String text) {
        try {
            return of(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The id in the first 16 bytes. */
    public static MessageId of(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        return new MessageId(buffer.getLong(), buffer.getLong());
    }

    public byte[] bytes() {
        return ByteBuffer.allocate(2 * Long.BYTES).putLong(high).putLong(low).array();
    }

    /** Orders ids as their {@link #bytes()}. */
    @Override
    public int compareTo(MessageId other) {
        return high != other.high ? Long.compareUnsigned(high, other.high) : Long.compareUnsigned(low, other.low);
    }
}
