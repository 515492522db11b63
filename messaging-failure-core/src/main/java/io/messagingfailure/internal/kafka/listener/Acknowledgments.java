package io.messagingfailure.internal.kafka.listener;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.ContainerProperties.AckMode;
import org.springframework.kafka.support.Acknowledgment;

/** Gives each call its acknowledgment, and watches for a listener whose work goes on after it has returned. */
final class Acknowledgments {

    private static final Log log = LogFactory.getLog(Acknowledgments.class);

    private final AdoptedListener listener;
    private final boolean offered;
    private volatile boolean expected;

    Acknowledgments(AdoptedListener listener) {
        AckMode mode = listener.setup().properties().getAckMode();
        this.listener = listener;
        this.expected = listener.setup().hasParameter(Acknowledgment.class);
        this.offered = expected || mode == AckMode.MANUAL || mode == AckMode.MANUAL_IMMEDIATE;
    }

    /** Null for a listener that had none from its container. */
    @Nullable
    CallAcknowledgment begin() {
        return offered ? new CallAcknowledgment(this::cameLate) : null;
    }

    /** Gives the failure that a {@code nack} stands for. */
    @Nullable
    Throwable end(CallAcknowledgment acknowledgment, boolean returned) {
        Throwable nack = acknowledgment.end();
        if (expected && returned && !acknowledgment.wasUsed()) {
            expected = false;
            log.warn("Handler '" + listener.name() + "' returned before it acknowledged. A record counts as handled"
                    + " when the listener returns. To have it delivered again, throw or call nack");
        }
        return nack;
    }

    private void cameLate() {
        listener.container()
                .stopAsUnfit("The listener used its Acknowledgment after it had returned, when the record already"
                        + " counted as handled, so a failure or a crash could lose records. Finish the work before"
                        + " the method returns, or add '" + listener.name() + "' to messaging.listeners.exclude");
    }
}
