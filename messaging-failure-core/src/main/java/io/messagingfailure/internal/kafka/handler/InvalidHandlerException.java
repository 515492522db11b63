package io.messagingfailure.internal.kafka.handler;

import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** A handler that cannot run as it is declared or configured. It stops the application at start-up. */
public final class InvalidHandlerException extends RuntimeException {

    @Serial
    private static final long serialVersionUID = 1L;

    private final String action;

    /**
     * Describes a fault and its remedy.
     *
     * @param message what is wrong
     * @param action what to do about it
     */
    public InvalidHandlerException(String message, String action) {
        this(message, action, null);
    }

    /** Describes a fault and its remedy, with the exception that revealed it. */
    public InvalidHandlerException(String message, String action, @Nullable Throwable cause) {
        super(message, cause);
        this.action = action;
    }

    /** What to do about it. */
    public String action() {
        return action;
    }
}
