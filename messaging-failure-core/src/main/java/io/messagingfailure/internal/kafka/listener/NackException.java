package io.messagingfailure.internal.kafka.listener;

import java.io.Serial;
import java.time.Duration;

/** The failure of a record whose listener called {@code nack}. Its stack trace shows where. */
public final class NackException extends RuntimeException {

    @Serial
    private static final long serialVersionUID = 1L;

    private final Duration sleep;

    NackException(Duration sleep) {
        super("The listener called nack");
        this.sleep = sleep;
    }

    /** The least delay before the record's retry. */
    public Duration sleep() {
        return sleep;
    }
}
