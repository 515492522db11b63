package io.messagingfailure.internal.jdbc;

import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** The database cannot serve as the store. The message says what is wrong. */
public final class StoreSetupException extends RuntimeException {

    @Serial
    private static final long serialVersionUID = 1L;

    private final String action;

    StoreSetupException(String message, String action) {
        this(message, action, null);
    }

    StoreSetupException(String message, String action, @Nullable Throwable cause) {
        super(message, cause);
        this.action = action;
    }

    /** What to do about it. */
    public String action() {
        return action;
    }

    /** Whether waiting may help, because the database is away for now and nothing is wrong with the set-up. */
    public boolean isOutage() {
        return SqlErrors.isOutage(this);
    }
}
