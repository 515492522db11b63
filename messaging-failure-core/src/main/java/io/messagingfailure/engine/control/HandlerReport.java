package io.messagingfailure.engine.control;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How a handler is doing. The status is this instance's; all else covers every instance.
 *
 * @param pause the operator's pause that is in force, or null
 * @param suspended whether the outage guard holds it back in this instance, or the stored positions say so of another
 * @param deadLetters its dead letters, those being replayed included; null if they could not be counted
 * @param inbox its messages in the inbox
 * @param lag the inbox plus the offsets that are still only in Kafka; null if it is unknown
 * @param oldestWaiting the message that has been in the inbox longest, or null if there is none
 */
public record HandlerReport(
        HandlerInfo info,
        Status status,
        @Nullable Pause pause,
        boolean suspended,
        @Nullable Long deadLetters,
        long inbox,
        @Nullable Long lag,
        @Nullable WaitingMessage oldestWaiting) {

    /** Who paused a handler, and when. */
    public record Pause(String actor, Instant at) {}
}
