package io.messagingfailure.internal.port;

import java.io.Serial;

/** The handler cannot go on until somebody acts. */
public final class StopException extends RuntimeException {

    @Serial
    private static final long serialVersionUID = 1L;

    private final boolean stopsApplication;

    /** @param message what is wrong and what to do; it is logged and shown as the handler's reason */
    public StopException(String message, boolean stopsApplication) {
        super(message);
        this.stopsApplication = stopsApplication;
    }

    public boolean stopsApplication() {
        return stopsApplication;
    }
}
