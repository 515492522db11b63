package io.messagingfailure.internal.json;

import java.io.IOException;
import java.io.Serial;

/** Carries an exception of Jackson 2, which are checked. */
final class Jackson2Exception extends RuntimeException {

    @Serial
    private static final long serialVersionUID = 1L;

    Jackson2Exception(IOException cause) {
        super(cause.getMessage(), cause);
    }
}
