package io.messagingfailure.internal.kafka.handler;

import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;

/** Writes what a deserializer has made as text for an operator. Avro's, Protobuf's and records' own text is the best. */
final class ObjectText {

    private static final int MAX_DEPTH = 8;
    private static final int MAX_LENGTH = 1 << 20;

    private final StringBuilder text = new StringBuilder();

    private ObjectText() {}

    /** Null for bytes, of which there is nothing more to say. */
    static @Nullable String of(@Nullable Object value) {
        if (value == null || value instanceof byte[] || value instanceof ByteBuffer) {
            return null;
        }
        ObjectText writer = new ObjectText();
        writer.write(value, 0);
        return writer.text.length() > MAX_LENGTH
                ? writer.text.substring(0, MAX_LENGTH) + "..."
                : writer.text.toString();
    }

    private void write(@Nullable Object value, int depth) {
        if (depth > MAX_DEPTH || text.length() > MAX_LENGTH) {
            text.append("...");
        } else if (value instanceof Collection<?> items) {
            writeAll(items, depth);
        } else if (value != null && value.getClass().isArray()) {
            writeAll(Arrays.asList(ObjectUtils.toObjectArray(value)), depth);
        } else if (value == null || hasOwnText(value.getClass())) {
            text.append(value);
        } else {
            writeFields(value, depth);
        }
    }

    private void writeAll(Collection<?> items, int depth) {
        String separator = "";
        text.append('[');
        for (Object item : items) {
            text.append(separator);
            write(item, depth + 1);
            separator = ", ";
        }
        text.append(']');
    }

    private void writeFields(Object value, int depth) {
        text.append(value.getClass().getSimpleName()).append('[');
        int start = text.length();
        ReflectionUtils.doWithFields(
                value.getClass(),
                field -> {
                    text.append(text.length() == start ? "" : ", ")
                            .append(field.getName())
                            .append('=');
                    write(field.get(value), depth + 1);
                },
                field -> !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic() && field.trySetAccessible());
        text.append(']');
    }

    private static boolean hasOwnText(Class<?> type) {
        return ClassUtils.getMethod(type, "toString").getDeclaringClass() != Object.class;
    }
}
