package io.messagingfailure.internal.kafka.handler;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.internal.json.JsonLibraries;
import io.messagingfailure.internal.port.MessageId;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/** Turns what a selector picked into a coalescing key, a message id or a group. */
final class SelectedValues {

    private SelectedValues() {}

    /** Reduces the many holders of bytes, of text and of nothing to {@code byte[]}, {@code String} and null. */
    static @Nullable Object unwrap(@Nullable Object result) {
        Object value = ObjectUtils.unwrapOptional(result);
        if (value instanceof Header header) {
            return header.value();
        } else if (value instanceof Bytes bytes) {
            return bytes.get();
        } else if (value instanceof ByteBuffer buffer) {
            return Utils.toArray(buffer);
        }
        return value instanceof CharSequence ? value.toString() : JsonLibraries.unwrapNode(value);
    }

    static @Nullable Object coalesceKey(@Nullable Object value) {
        return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes).asReadOnlyBuffer() : value;
    }

    /** Gives null if the message has no id, or an empty one. */
    static @Nullable String id(@Nullable Object value) {
        if (value == null) {
            return null;
        }
        String id = value instanceof byte[] bytes ? new String(bytes, ISO_8859_1) : text("deduplicateBy", value);
        return id.isEmpty() ? null : id;
    }

    /** Differs if any of the three does. A topic's name has no slash and no colon. */
    static MessageId messageId(String topic, @Nullable String group, String id) {
        String scope = group == null ? topic : topic + '/' + escape(group).replace(":", "%3a");
        return MessageId.of(scope + ':' + escape(id));
    }

    /** Gives the text as it is. Bytes that are not UTF-8 are escaped, so that they do not fall into one group. */
    static @Nullable String group(@Nullable Object value) {
        if (value instanceof byte[] bytes) {
            String text = new String(bytes, UTF_8);
            return Arrays.equals(text.getBytes(UTF_8), bytes) ? text : escape(new String(bytes, ISO_8859_1));
        }
        return value == null ? null : text("groupBy", value);
    }

    /** Trusts no other toString(): one that leaves something out would make distinct messages look alike. */
    private static String text(String attribute, Object value) {
        if (!Types.isScalar(value.getClass())) {
            throw new UndecodableRecordException(
                    "The selector %s gave a %s. It must give text, bytes, a number, a UUID, an enum or a java.time value: select a property of it, or join several with +."
                            .formatted(attribute, value.getClass().getTypeName()));
        }
        return value instanceof Enum<?> constant ? constant.name() : value.toString();
    }

    private static String escape(String text) {
        StringBuilder escaped = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c > ' ' && c < 0x7f && c != '%') {
                escaped.append(c);
            } else if (c <= 0xff) {
                escaped.append('%').append(HexFormat.of().toHexDigits((byte) c));
            } else {
                escaped.append("%u").append(HexFormat.of().toHexDigits(c));
            }
        }
        return escaped.toString();
    }
}
