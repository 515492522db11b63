package io.messagingfailure.faults.app;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.BatchHandler;
import io.messagingfailure.local.Signal;
import io.messagingfailure.outbox.Outbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * Writes every order, and sends its event if the trial has any, before it looks for bad ones, so that a missing rollback shows in the audit. Each good order that
 * it reaches also has an effect that no rollback takes back.
 */
final class OrderHandler {

    @ConditionalOnProperty(name = "trial.calls", havingValue = "batches", matchIfMissing = true)
    static class Batches {

        private final OrderHandler handler;

        Batches(OrderHandler handler) {
            this.handler = handler;
        }

        @BatchHandler(name = "orders", topics = "${trial.topic}", concurrency = "${trial.lanes:1}")
        void handle(List<Order> orders) throws IOException, InterruptedException {
            handler.call(orders);
        }
    }

    @ConditionalOnProperty(name = "trial.calls", havingValue = "single")
    static class Singles {

        private final OrderHandler handler;

        Singles(OrderHandler handler) {
            this.handler = handler;
        }

        @BatchHandler(name = "orders", topics = "${trial.topic}")
        void handle(Order order) throws IOException, InterruptedException {
            handler.call(List.of(order));
        }
    }

    private final JdbcTemplate jdbc;
    private final Trial trial;
    private final EffectLog effects;
    private final OpenCalls openCalls;
    private final @Nullable Outbox outbox;
    private final AtomicLong calls = new AtomicLong();

    OrderHandler(JdbcTemplate jdbc, Trial trial, OpenCalls openCalls, ObjectProvider<Outbox> outbox) {
        this.outbox = trial.events().isEmpty() ? null : outbox.getObject();
        this.openCalls = openCalls;
        this.jdbc = jdbc;
        this.trial = trial;
        this.effects = new EffectLog(trial.effects());
    }

    private void call(List<Order> orders) throws IOException, InterruptedException {
        openCalls.handlerBegins();
        long number = calls.incrementAndGet();
        effects.noteCall(
                trial.instance(), number, orders.stream().map(Order::id).toList());
        try {
            handle(orders);
        } finally {
            effects.noteEnd(trial.instance(), number);
        }
    }

    private void handle(List<Order> orders) throws IOException, InterruptedException {
        if (Files.exists(trial.outage())) {
            throw new IllegalStateException("Nothing works");
        }
        if (trial.slow()) {
            // Calls end out of order, and a few outlast a rebalance that does not wait for them.
            int id = orders.get(0).id();
            Thread.sleep(id % 101 == 0 ? 600 : 20 + id * 31L % 60);
        }
        long call = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        jdbc.execute(orders.stream()
                .map(order -> "(" + order.id() + "," + call + ")")
                .collect(Collectors.joining(",", "insert into applied (id, call_at) values ", "")));
        if (outbox != null) {
            for (Order order : orders) {
                outbox.send(trial.events(), order.key(), order.id() + " " + call);
            }
        }
        if (orders.size() > 1 || trial.slow()) {
            Thread.sleep(trial.work().toMillis());
        }
        List<Integer> done = new ArrayList<>();
        try {
            workThrough(orders, done);
        } finally {
            effects.add(trial.instance(), done);
        }
    }

    private void workThrough(List<Order> orders, List<Integer> done) throws IOException {
        List<Order> named = new ArrayList<>();
        for (Order order : orders) {
            switch (order.kind()) {
                case HEALTHY -> {}
                case FLAKY -> failUnlessRetried(order, orders.size() == 1);
                case NAMED_POISON -> named.add(order);
                case OPAQUE_POISON -> throw new IllegalArgumentException("An order is invalid");
                case HALT -> Runtime.getRuntime().halt(1);
                case SIGKILL -> Signal.KILL.send(ProcessHandle.current().pid());
            }
            if (!order.kind().isPoison()) {
                done.add(order.id());
            }
        }
        if (!named.isEmpty()) {
            throw ApplyItemException.deadLetterAndReplayOthers(named);
        }
    }

    private void failUnlessRetried(Order order, boolean alone) throws IOException {
        Path note = trial.failedOnce().resolve(String.valueOf(order.id()));
        if (!Files.exists(note)) {
            if (alone) {
                Files.writeString(note, "");
            }
            throw new IllegalStateException("Not yet");
        }
    }
}
