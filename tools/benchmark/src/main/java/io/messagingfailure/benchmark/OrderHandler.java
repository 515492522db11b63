package io.messagingfailure.benchmark;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.BatchHandler;
import io.messagingfailure.ItemFailure;
import java.io.Serial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The starter's handler. It fails for one order in {@code oneIn}, in the way that {@code trouble} says. */
final class OrderHandler {

    enum Trouble {
        NONE,
        /** Writes the good orders and names the bad ones. */
        NAMED,
        /** Checks first, names the bad orders, and gets the good ones again. */
        NAMED_FIRST,
        /** Checks first, and throws without saying for which order. */
        OPAQUE,
        /** Writes all orders, and then throws without saying for which. */
        OPAQUE_LATE,
        /** Names, each with a cause of its own, the orders that it first saw less than a second ago. */
        NAMED_FOR_A_SECOND,
        /** Throws, without saying for which order, if it first saw one less than a second ago. */
        OPAQUE_FOR_A_SECOND,
        /** Names orders with a cause whose rule retries tomorrow. */
        POSTPONED
    }

    static final class Postponed extends RuntimeException {

        @Serial
        private static final long serialVersionUID = 1L;
    }

    final Progress progress;
    volatile Trouble trouble;
    final int oneIn;
    Duration waits = Duration.ZERO;

    private final Sink sink;
    private final Map<Integer, Long> firstSeen = new ConcurrentHashMap<>();

    OrderHandler(Sink sink, Progress progress, Trouble trouble, int oneIn) {
        this.sink = sink;
        this.progress = progress;
        this.trouble = trouble;
        this.oneIn = oneIn;
    }

    /** One order in how many ends as a dead letter, or 0. */
    int poisonOneIn() {
        return switch (trouble) {
            case NAMED, NAMED_FIRST, OPAQUE, OPAQUE_LATE -> oneIn;
            default -> 0;
        };
    }

    @BatchHandler(name = "orders", topics = "${topics}", deduplicateBy = "${id:}")
    void handle(List<Order> orders) {
        progress.calling();
        Progress.sleep(waits);
        Trouble now = trouble;
        List<Order> good = new ArrayList<>(orders.size());
        List<Order> bad = new ArrayList<>();
        for (Order order : orders) {
            (fails(order, now) ? bad : good).add(order);
        }
        if (bad.isEmpty()) {
            write(good);
            return;
        }
        throw switch (now) {
            case NAMED_FIRST -> ApplyItemException.deadLetterAndReplayOthers(bad);
            case NAMED -> {
                write(good);
                yield ApplyItemException.deadLetter(bad, good);
            }
            case NAMED_FOR_A_SECOND, POSTPONED -> {
                write(good);
                List<ItemFailure> failures = new ArrayList<>();
                for (Order order : bad) {
                    failures.add(new ItemFailure(
                            order, now == Trouble.POSTPONED ? new Postponed() : new IllegalStateException("not yet")));
                }
                yield ApplyItemException.fail(failures, good);
            }
            case OPAQUE_LATE -> {
                write(orders);
                yield new IllegalStateException("poison");
            }
            default -> new IllegalStateException("poison");
        };
    }

    private boolean fails(Order order, Trouble now) {
        if (now == Trouble.NONE || !Order.isPicked(order.id(), oneIn)) {
            return false;
        }
        boolean passes = now == Trouble.NAMED_FOR_A_SECOND || now == Trouble.OPAQUE_FOR_A_SECOND;
        return !passes
                || System.currentTimeMillis() - firstSeen.computeIfAbsent(order.id(), id -> System.currentTimeMillis())
                        < 1_000;
    }

    private void write(List<Order> orders) {
        sink.insert(orders);
        Sink.afterCommit(() -> progress.committed(orders));
    }
}
