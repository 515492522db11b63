package io.messagingfailure.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.Header;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Headers as one column: each name and value in turn, after its length in four bytes, which is -1 for null. */
final class HeaderBytes {

    private static final byte[] NONE = {};

    private HeaderBytes() {}

    static byte[] encode(List<Header> headers) {
        if (headers.isEmpty()) {
            return NONE;
        }
        List<byte @Nullable []> fields = new ArrayList<>();
        for (Header header : headers) {
            fields.add(header.name().getBytes(UTF_8));
            fields.add(header.value());
        }
        int size = 0;
        for (byte[] field : fields) {
            size += Integer.BYTES + (field == null ? 0 : field.length);
        }
        ByteBuffer buffer = ByteBuffer.allocate(size);
        for (byte[] field : fields) {
            if (field == null) {
                buffer.putInt(-1);
            } else {
                buffer.putInt(field.length).put(field);
            }
        }
        return buffer.array();
    }

    static List<Header> decode(byte[] bytes) {
        List<Header> headers = new ArrayList<>();
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        while (buffer.hasRemaining()) {
            headers.add(new Header(new String(requireNonNull(field(buffer)), UTF_8), field(buffer)));
        }
        return headers;
    }

    private static byte @Nullable [] field(ByteBuffer buffer) {
        int length = buffer.getInt();
        if (length < 0) {
            return null;
        }
        byte[] field = new byte[length];
        buffer.get(field);
        return field;
    }
}
