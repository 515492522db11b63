package io.messagingfailure.internal.json;

import org.jspecify.annotations.Nullable;

/**
 * Reads one type, and refuses what Jackson would misread. It throws a {@link MisfitException} for an object of which no
 * property fits, and gives null for JSON's null.
 */
public interface StrictReader {

    @Nullable
    Object read(byte[] json);

    @Nullable
    Object read(String json);

    /** Reads the text as if it had the quotes of a JSON string. */
    @Nullable
    Object readQuoted(String text);

    /** Whether a read failed because its input was no JSON at all. */
    boolean isSyntaxError(RuntimeException failure);
}
