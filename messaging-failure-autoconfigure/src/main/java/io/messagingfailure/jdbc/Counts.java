package io.messagingfailure.jdbc;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the tables hold, for all consumer groups.
 *
 * @param deadLetters the dead letters, those being replayed included; empty if they could not be counted
 * @param inbox the inbox rows, without the stubs that hold keys
 * @param deadLettersUnavailable why the dead letters could not be counted, safe to show; null if they were
 */
public record Counts(
        List<DeadLetterCount> deadLetters,
        List<InboxCount> inbox,
        @Nullable String deadLettersUnavailable) {

    /** The dead letters of one handler, topic and exception type. */
    public record DeadLetterCount(String handler, String topic, String exceptionType, long count) {}

    /** The inbox rows of one consumer group and topic. */
    public record InboxCount(String group, String topic, long count) {}
}
