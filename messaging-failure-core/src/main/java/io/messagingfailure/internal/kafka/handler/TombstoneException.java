package io.messagingfailure.internal.kafka.handler;

import java.io.Serial;

/** The failure in the dead letter of a tombstone, when its handler takes plain values. */
public final class TombstoneException extends RuntimeException {

    @Serial
    private static final long serialVersionUID = 1L;

    TombstoneException() {
        super(
                "The record is a tombstone (it has no value), and the handler takes plain values. Take ConsumerRecord"
                        + " to receive tombstones, or drop them with messaging.batch.tombstones: skip",
                null,
                false,
                false);
    }
}
