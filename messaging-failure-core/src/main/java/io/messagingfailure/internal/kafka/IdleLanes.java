package io.messagingfailure.internal.kafka;

import io.messagingfailure.engine.control.HandlerInfo;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Says once that a handler has more lanes than partitions. Its lanes share this. */
public final class IdleLanes {

    private static final Log log = LogFactory.getLog(IdleLanes.class);

    private final HandlerInfo handler;
    private final int concurrency;
    private final AtomicBoolean asked = new AtomicBoolean();

    public IdleLanes(HandlerInfo handler, int concurrency) {
        this.handler = handler;
        this.concurrency = concurrency;
    }

    /** Asks Kafka, unless that has answered before. It does not wait. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void check(Topics topics) {
        if (concurrency > 1 && !asked.getAndSet(true)) {
            topics.partitions(handler).whenComplete((partitions, failure) -> {
                if (failure != null || partitions.isEmpty()) {
                    asked.set(false);
                } else if (partitions.size() < concurrency) {
                    log.warn("Handler '" + handler.name() + "' has a concurrency of " + concurrency + " but reads only "
                            + partitions.size() + " partitions, so " + (concurrency - partitions.size())
                            + " of its lanes stay idle. For more calls at once, set parallelism instead");
                }
            });
        }
    }
}
