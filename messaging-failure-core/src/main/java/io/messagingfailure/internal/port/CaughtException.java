package io.messagingfailure.internal.port;

import java.io.Serial;

/**
 * Carries the exception that the application caught after it had made the transaction rollback-only. It is attached to
 * the failure as a suppressed exception. So the dead letter names it, but no rule takes it for the cause.
 */
public final class CaughtException extends RuntimeException {

    @Serial
    private static final long serialVersionUID = 1L;

    public CaughtException(Throwable caught) {
        super(null, caught, false, false);
    }
}
