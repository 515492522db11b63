package io.messagingfailure.internal.operations;

import io.messagingfailure.deadletter.FailureGroup;
import io.messagingfailure.engine.control.WaitingMessage;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a handler's inbox holds.
 *
 * @param causes the messages that have failed, the largest group first
 * @param untried those that have not: ordinary work in flight, and messages behind an earlier one of their key
 * @param heldKeys the keys that a dead letter holds
 */
public record Waiting(List<Cause> causes, long untried, long heldKeys) {

    /**
     * The waiting messages with one root cause and one top application frame.
     *
     * @param id as that of a {@link FailureGroup}
     * @param held how many are out of retries, and wait for the outage guard
     * @param nextTry when the first of the others is due, or null if there are none
     * @param example the latest to fail of those that have a stack trace, or else of all
     */
    public record Cause(
            String id,
            long count,
            long held,
            Instant since,
            @Nullable Instant nextTry,
            WaitingMessage example) {}
}
