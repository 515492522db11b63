package io.messagingfailure.deadletter;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Conditions that a dead letter must all meet. A null one is no condition, and a blank text is refused. Start from
 * {@link #ANY}.
 *
 * @param handler the name that the handler had at the failure
 * @param topic the topic that the record came from
 * @param key the record's key, whose bytes are not copied
 * @param exception the class name of the exception or of its root cause, with or without its package
 * @param failureGroup a {@link FailureGroup#id()}
 * @param from the earliest time of the last failure, inclusive
 * @param to the latest time of the last failure, exclusive
 * @param overtaken whether it must be {@linkplain DeadLetterSummary#overtaken() overtaken}, or must not be
 */
@SuppressWarnings("ArrayRecordComponent")
public record DeadLetterFilter(
        @Nullable String handler,
        @Nullable String topic,
        byte @Nullable [] key,
        @Nullable String exception,
        @Nullable String failureGroup,
        @Nullable Instant from,
        @Nullable Instant to,
        @Nullable Boolean overtaken) {

    /** The filter with no condition. */
    public static final DeadLetterFilter ANY = new DeadLetterFilter(null, null, null, null, null, null, null, null);

    /** @throws OperationException if a condition is malformed */
    // In a compact constructor, javac 17 leaves the array's annotation out of the class file.
    public DeadLetterFilter(
            @Nullable String handler,
            @Nullable String topic,
            byte @Nullable [] key,
            @Nullable String exception,
            @Nullable String failureGroup,
            @Nullable Instant from,
            @Nullable Instant to,
            @Nullable Boolean overtaken) {
        requireText("handler", handler);
        requireText("topic", topic);
        requireText("exception", exception);
        if (failureGroup != null && !failureGroup.matches("[0-9a-f]{16}")) {
            throw OperationException.invalid("The filter's group must be the id of a group: 16 hexadecimal digits.");
        }
        requireUsable("from", from);
        requireUsable("to", to);
        if (from != null && to != null && !from.isBefore(to)) {
            throw OperationException.invalid(
                    "The filter's 'from' (" + from + ") must be before its 'to' (" + to + ").");
        }
        this.handler = handler;
        this.topic = topic;
        this.key = key;
        this.exception = exception;
        this.failureGroup = failureGroup;
        this.from = from;
        this.to = to;
        this.overtaken = overtaken;
    }

    public DeadLetterFilter withHandler(@Nullable String name) {
        return new DeadLetterFilter(name, topic, key, exception, failureGroup, from, to, overtaken);
    }

    public DeadLetterFilter withTopic(@Nullable String name) {
        return new DeadLetterFilter(handler, name, key, exception, failureGroup, from, to, overtaken);
    }

    public DeadLetterFilter withKey(byte @Nullable [] bytes) {
        return new DeadLetterFilter(handler, topic, bytes, exception, failureGroup, from, to, overtaken);
    }

    public DeadLetterFilter withException(@Nullable String className) {
        return new DeadLetterFilter(handler, topic, key, className, failureGroup, from, to, overtaken);
    }

    public DeadLetterFilter withFailureGroup(@Nullable String id) {
        return new DeadLetterFilter(handler, topic, key, exception, id, from, to, overtaken);
    }

    public DeadLetterFilter withTime(@Nullable Instant newFrom, @Nullable Instant newTo) {
        return new DeadLetterFilter(handler, topic, key, exception, failureGroup, newFrom, newTo, overtaken);
    }

    public DeadLetterFilter withOvertaken(@Nullable Boolean is) {
        return new DeadLetterFilter(handler, topic, key, exception, failureGroup, from, to, is);
    }

    /** Whether it has no condition. */
    public boolean isEmpty() {
        return equals(ANY);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DeadLetterFilter that
                && Arrays.equals(key, that.key)
                && Objects.equals(handler, that.handler)
                && Objects.equals(topic, that.topic)
                && Objects.equals(exception, that.exception)
                && Objects.equals(failureGroup, that.failureGroup)
                && Objects.equals(from, that.from)
                && Objects.equals(to, that.to)
                && Objects.equals(overtaken, that.overtaken);
    }

    @Override
    public int hashCode() {
        return Objects.hash(handler, topic, Arrays.hashCode(key), exception, failureGroup, from, to, overtaken);
    }

    /** Names the conditions, but hides the key, which may be confidential. */
    @Override
    public String toString() {
        List<String> parts = new ArrayList<>();
        describe(parts, "handler", handler);
        describe(parts, "topic", topic);
        describe(parts, "key", key == null ? null : "(hidden)");
        describe(parts, "exception", exception);
        describe(parts, "group", failureGroup);
        describe(parts, "from", from);
        describe(parts, "to", to);
        describe(parts, "overtaken", overtaken);
        return parts.isEmpty() ? "all" : String.join(", ", parts);
    }

    private static void describe(List<String> parts, String name, @Nullable Object value) {
        if (value != null) {
            parts.add(name + "=" + value);
        }
    }

    private static void requireText(String name, @Nullable String text) {
        if (text != null && (text.isBlank() || text.length() > Failure.MAX_NAME_LENGTH || text.contains("\0"))) {
            throw OperationException.invalid("The filter's " + name + " must be a name of 1 to "
                    + Failure.MAX_NAME_LENGTH + " characters. Leave it out to match any.");
        }
    }

    private static void requireUsable(String name, @Nullable Instant time) {
        if (time != null && (time.isBefore(Instant.EPOCH) || time.isAfter(Instant.parse("9999-12-31T23:59:59Z")))) {
            throw OperationException.invalid("The filter's '" + name + "' must lie in the years 1970 to 9999.");
        }
    }
}
