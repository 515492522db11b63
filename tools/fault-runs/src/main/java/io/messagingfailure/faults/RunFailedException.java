package io.messagingfailure.faults;

import java.io.Serial;

/** The starter broke a promise or a limit. */
final class RunFailedException extends RuntimeException {

    @Serial
    private static final long serialVersionUID = 1L;

    RunFailedException(String message) {
        super(message);
    }
}
