package io.messagingfailure.internal.port;

import java.io.Serial;

/** As the cause of a named item, it says that a retry cannot help. Unless a rule matches, the item is poison. */
public final class InvalidItemException extends RuntimeException {

    @Serial
    private static final long serialVersionUID = 1L;

    /** @param reason what the dead letter records */
    public InvalidItemException(Throwable reason) {
        super(reason.getMessage(), reason, false, false);
    }
}
