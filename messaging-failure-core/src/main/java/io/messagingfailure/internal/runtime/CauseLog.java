package io.messagingfailure.internal.runtime;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.operations.Diagnostics;
import io.messagingfailure.internal.port.StoredTrace;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Logs the message of the root cause behind a handler's state. It is only for applications that show values to all. */
public record CauseLog(Diagnostics diagnostics) implements HandlerObserver {

    private static final Log log = LogFactory.getLog(HandlerRunner.class);

    @Override
    public void stateChanged(HandlerInfo handler, Status before, Status now) {
        Failure cause = now.reason().isEmpty() ? null : diagnostics.cause(handler.name());
        String message = cause == null ? null : new StoredTrace(cause).rootMessage();
        if (message != null) {
            log.warn("Handler '" + handler.name() + "' has the root cause: " + message.replaceAll("\\p{Cntrl}+", " "));
        }
    }
}
