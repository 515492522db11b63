package io.messagingfailure.internal.json;

import java.io.Serial;

/** The application has no mapper that can do what is asked. The message says what is wrong and what to do. */
public final class UnsuitableMapperException extends RuntimeException {

    @Serial
    private static final long serialVersionUID = 1L;

    private final String problem;
    private final String action;

    UnsuitableMapperException(String problem, String action) {
        super(problem + " " + action);
        this.problem = problem;
        this.action = action;
    }

    public String problem() {
        return problem;
    }

    public String action() {
        return action;
    }
}
