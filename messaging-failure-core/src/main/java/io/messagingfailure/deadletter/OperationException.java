package io.messagingfailure.deadletter;

import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** An operator's request was not carried out. The message names the cause, and quotes no key, header or payload. */
public final class OperationException extends RuntimeException {

    @Serial
    private static final long serialVersionUID = 1L;

    /** Why it was not. */
    public enum Reason {
        /** The request is malformed, as in HTTP 400. */
        INVALID,
        /** What it names does not exist, as in HTTP 404. */
        NOT_FOUND,
        /** What it names is in the wrong state, as in HTTP 409. */
        CONFLICT,
        /** The database failed, as in HTTP 503. A replay or a discard may be partly done, and can be repeated. */
        UNAVAILABLE
    }

    private final Reason reason;

    public OperationException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    public static OperationException invalid(String message) {
        return new OperationException(Reason.INVALID, message, null);
    }

    public static OperationException notFound(String message) {
        return new OperationException(Reason.NOT_FOUND, message, null);
    }

    public static OperationException conflict(String message) {
        return new OperationException(Reason.CONFLICT, message, null);
    }

    public Reason reason() {
        return reason;
    }
}
