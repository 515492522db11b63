package io.messagingfailure.internal.kafka.handler;

import java.io.Serial;

/** A record that cannot become what its handler takes. The message never quotes the record. */
public final class UndecodableRecordException extends RuntimeException {

    @Serial
    private static final long serialVersionUID = 1L;

    UndecodableRecordException(String message) {
        super(message);
    }

    UndecodableRecordException(String message, Throwable cause) {
        super(message, cause);
    }
}
