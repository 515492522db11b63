package io.messagingfailure.internal.autoconfigure;

import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** The application's configuration cannot work. The message says what is wrong and what to do. */
final class InvalidSetupException extends RuntimeException {

    @Serial
    private static final long serialVersionUID = 1L;

    private final String problem;
    private final String action;

    InvalidSetupException(String problem, String action) {
        this(problem, action, null);
    }

    InvalidSetupException(String problem, String action, @Nullable Throwable cause) {
        super(problem + " " + action, cause);
        this.problem = problem;
        this.action = action;
    }

    String problem() {
        return problem;
    }

    String action() {
        return action;
    }
}
