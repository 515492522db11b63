package io.messagingfailure.internal.port;

import io.messagingfailure.deadletter.Envelope;
import org.jspecify.annotations.Nullable;

/**
 * An {@link InboxRow} without its payload: what a lane keeps in memory to order its work.
 *
 * @param keyHash the {@link KeyHash} of its key, or null if it has none
 * @param size the {@link Envelope#size()}
 */
public record InboxEntry(
        long seq,
        long winnerSeq,
        @Nullable Long keyHash,
        int size,
        RowState state,
        long dueAt,
        Attempts attempts,
        boolean replay) {}
