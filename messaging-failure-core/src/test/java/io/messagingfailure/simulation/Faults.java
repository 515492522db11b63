package io.messagingfailure.simulation;

import static java.time.Duration.ofMillis;

import io.messagingfailure.internal.port.StoreException;
import java.util.Map;
import java.util.TreeMap;

/** Strikes at random, at every point where a process touches the database, Kafka or the handler. */
final class Faults {

    enum Point {
        BEFORE_STATEMENT,
        AFTER_COMMIT,
        BEFORE_KAFKA_REQUEST,
        IN_HANDLER
    }

    /** The chance of each kind of fault at each point. */
    double crash;

    double freeze;
    double rebalance;
    double statementFails;
    double replyLost;

    /** How often each kind has struck. */
    final Map<String, Integer> struck = new TreeMap<>();

    private final World world;
    private boolean on = true;

    Faults(World world) {
        this.world = world;
    }

    void stop() {
        on = false;
    }

    void without(Runnable action) {
        boolean was = on;
        on = false;
        try {
            action.run();
        } finally {
            on = was;
        }
    }

    void strike(Node node, Point point) {
        world.workers.interleave();
        if (node.dead) {
            throw new Node.Death();
        }
        if (hits(crash, "crash " + point)) {
            throw node.kill();
        }
        if (hits(freeze, "stale owner " + point)) {
            // The process stands still past its session timeout, and then goes on where it was.
            node.slots.forEach(slot -> world.kafka.evict(slot.consumer));
            int frozen = world.random.nextInt(3_000);
            if (world.workers.isWorker()) {
                node.unawareUntil = world.clock.millis() + frozen;
                world.workers.spend(frozen);
            } else {
                world.runFor(ofMillis(frozen));
            }
            node.unawareUntil = world.clock.millis() + world.random.nextInt(200);
        }
        if (hits(rebalance, "rebalance " + point)) {
            world.kafka.rebalance();
            node.slots.forEach(slot -> slot.consumer.poll());
        }
        if (point == Point.BEFORE_STATEMENT && hits(statementFails, "failed statement")) {
            throw new StoreException("A statement failed", null);
        }
    }

    boolean losesReply() {
        return hits(replyLost, "unknown commit");
    }

    boolean hits(double chance, String name) {
        boolean hit = on && chance > 0 && world.random.nextDouble() < chance && !isInnocentOnLastStrike();
        if (hit) {
            struck.merge(name, 1, Integer::sum);
            world.trace(() -> name);
        }
        return hit;
    }

    /** Cutting the calls of one message short again and again is the documented way to have it blamed. */
    private boolean isInnocentOnLastStrike() {
        return world.tables
                .inboxRows()
                .anyMatch(row ->
                        row.attempts().strikes() > 4 && world.sent.get(Sent.idOf(row.envelope())).kind != Kind.KILLER);
    }
}
