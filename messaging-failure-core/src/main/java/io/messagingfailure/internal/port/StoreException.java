package io.messagingfailure.internal.port;

import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** The store could not do its own work. No message is to blame. */
public final class StoreException extends RuntimeException {

    @Serial
    private static final long serialVersionUID = 1L;

    /**
     * @param message what failed and what to do about it; it is logged, so it never quotes a payload or the database's
     *     own text, which may
     */
    public StoreException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
