package io.messagingfailure.internal.lane;

import io.messagingfailure.rules.Rule;
import java.io.Serial;

/** Ends a lane's step because a failure is bypassed. The batch stays as it was. */
final class Bypassed extends RuntimeException {

    @Serial
    private static final long serialVersionUID = 1L;

    final transient Rule rule;
    final int messages;

    Bypassed(Rule rule, int messages) {
        super(null, null, false, false);
        this.rule = rule;
        this.messages = messages;
    }
}
