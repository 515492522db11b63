package io.messagingfailure.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Why a message failed. Each text is cut to its limit, and characters that a database cannot hold are replaced.
 *
 * @param at when it failed
 * @param exceptionType the class name of the exception; for a named item, of its cause if it has one
 * @param message the exception's message, which may quote the payload
 * @param rootCauseType the class name of the innermost cause
 * @param frame the topmost application frame, as {@code class.method}, or empty if there is none
 * @param stackTrace the stack trace with its causes, which may quote the payload
 */
public record Failure(
        Instant at,
        String exceptionType,
        @Nullable String message,
        String rootCauseType,
        String frame,
        String stackTrace) {

    /** The most characters in a class name or a frame. */
    public static final int MAX_NAME_LENGTH = 255;

    /** The most characters in the message. */
    public static final int MAX_MESSAGE_LENGTH = 4_000;

    /** The most characters in the stack trace. */
    public static final int MAX_STACK_TRACE_LENGTH = 32_000;

    /** Makes each text fit to be stored. */
    public Failure {
        exceptionType = storable(exceptionType, MAX_NAME_LENGTH);
        message = message == null ? null : storable(message, MAX_MESSAGE_LENGTH);
        rootCauseType = storable(rootCauseType, MAX_NAME_LENGTH);
        frame = storable(frame, MAX_NAME_LENGTH);
        stackTrace = storable(stackTrace, MAX_STACK_TRACE_LENGTH);
    }

    /** The same failure with other texts, for an interceptor that redacts them. */
    public Failure withText(@Nullable String newMessage, String newStackTrace) {
        return new Failure(at, exceptionType, newMessage, rootCauseType, frame, newStackTrace);
    }

    /** Leaves out the message and the stack trace. */
    @Override
    public String toString() {
        return exceptionType + " at " + at;
    }

    private static String storable(String text, int limit) {
        String cut = text.length() > limit ? text.substring(0, limit - 3) + "..." : text;
        // The round trip replaces lone surrogates, such as one that the cut left.
        return new String(cut.getBytes(UTF_8), UTF_8).replace('\0', '?');
    }
}
