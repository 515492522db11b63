package io.messagingfailure;

import java.io.Serial;
import java.time.Duration;

/** The failure of a call that ran past {@code messaging.batch.timeout}. Rules can match it like any other. */
public final class HandlerTimeoutException extends RuntimeException {

    @Serial
    private static final long serialVersionUID = 1L;

    /** Creates the failure of a call that was given {@code timeout}. */
    public HandlerTimeoutException(Duration timeout) {
        super("The handler did not return within " + timeout + " (messaging.batch.timeout)");
    }
}
