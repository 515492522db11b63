package io.messagingfailure.internal.endpoint;

import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.internal.operations.Diagnostics;
import io.messagingfailure.internal.operations.Payloads;
import io.messagingfailure.internal.operations.Repairs;
import io.messagingfailure.internal.relay.OutboxOperations;

/** What the endpoint asks. */
public record Services(
        DeadLetters deadLetters,
        Repairs repairs,
        Handlers handlers,
        Diagnostics diagnostics,
        Payloads payloads,
        OutboxOperations outbox) {

    /** The dead letters with what the request adds to their methods. */
    DeadLetters deadLetters(Request request, Values values) {
        Repairs.Options options = new Repairs.Options(
                Filters.header(request, values),
                request.requestId(),
                request.text("edits") == null ? null : request.number("edits", 0, Long.MAX_VALUE, 0));
        return options.equals(Repairs.Options.NONE) ? deadLetters : repairs.with(options);
    }
}
