package io.messagingfailure.benchmark;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.outbox.Outbox;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Inserts each batch, and sends one event for each of its records through the outbox. */
final class EventHandler {

    private final Sink sink;
    private final Progress progress;
    private final String events;
    private final AtomicLong calls = new AtomicLong();
    private @Nullable Outbox outbox;

    EventHandler(Sink sink, Progress progress, String events) {
        this.sink = sink;
        this.progress = progress;
        this.events = events;
    }

    /** The handler is registered as a finished object, so nothing is injected. It must not start before this. */
    void use(Outbox bean) {
        outbox = bean;
    }

    long calls() {
        return calls.get();
    }

    @BatchHandler(name = "orders", topics = "${topics}", autoStartup = "false")
    void handle(List<Order> orders) {
        progress.calling();
        calls.incrementAndGet();
        sink.insert(orders);
        orders.forEach(order -> requireNonNull(outbox).send(events, order.customer(), order));
        Sink.afterCommit(() -> progress.committed(orders));
    }
}
