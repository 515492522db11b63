package io.messagingfailure.internal.operations;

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
     * The waiting messages with one root cause, one top application frame, and one SQL state or HTTP status.
     *
     * @param counted which messages it has now
     * @param givenUp whether an operator has given up on them, and their handler has yet to act on that
     * @param held how many are out of retries, and wait for the outage guard
     * @param nextTry when the first of the others is due, or null if there are none
     * @param example the latest to fail of those that have a stack trace, or else of all
     */
    public record Cause(
            String id,
            Counted counted,
            boolean givenUp,
            long held,
            Instant since,
            @Nullable Instant nextTry,
            WaitingMessage example) {}

    /**
     * What an operator has seen of a cause, so that a request takes no more than that.
     *
     * @param receivedBy when the newest of them came, in epoch milliseconds
     * @param failedBy when the last of them failed
     */
    public record Counted(long count, long receivedBy, long failedBy) {}
}
