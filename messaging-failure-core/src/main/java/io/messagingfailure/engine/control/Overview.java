package io.messagingfailure.engine.control;

import io.messagingfailure.deadletter.DeadLetterCounts;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the tables hold, for the consumer groups that this application sees.
 *
 * @param deadLetters null if they could not be counted
 * @param deadLettersUnavailable why they could not, safe to show; null if they were counted
 * @param handlers by name, in order: this application's handlers, and any other that has dead letters or inbox rows
 */
public record Overview(
        @Nullable DeadLetterCounts deadLetters, @Nullable String deadLettersUnavailable, Map<String, Entry> handlers) {

    /**
     * One handler's share.
     *
     * @param status its status in this instance, or null if this application has no such handler
     * @param deadLetters its dead letters, those being replayed included; null if they could not be counted
     * @param inbox its messages in the inbox
     * @param oldestWaiting when the oldest of those was received, or null if there is none
     * @param orphans how many of these dead letters and messages no handler reads any more
     */
    public record Entry(
            @Nullable Status status,
            @Nullable Long deadLetters,
            long inbox,
            @Nullable Instant oldestWaiting,
            long orphans) {}
}
