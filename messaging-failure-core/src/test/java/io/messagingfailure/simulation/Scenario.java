package io.messagingfailure.simulation;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.internal.port.Control;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collector;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A world in which messages of every kind meet faults of every kind, all drawn from one seed. */
final class Scenario {

    static final int PARALLEL_EVERY = Integer.getInteger("parallelEvery", 3);

    private static final int OUTBOX_EVERY = Integer.getInteger("outboxEvery", 5);
    private static final int STORM_MILLIS = 40_000;

    final World world;

    private final Random random;
    private final List<Kind> kinds = new ArrayList<>();
    private final int keys;
    private final double troubled;
    private final int coalescing;
    private final boolean deduplicating;
    private final boolean tenants;
    private Tables backup;
    private boolean moving;

    Scenario(long seed, Setup.Sabotage sabotage) {
        random = new Random(seed * 0x9e3779b97f4a7c15L);
        world = new World(random.nextLong(), setup(sabotage));
        if (seed % PARALLEL_EVERY == 0) {
            world.setup.parallelism = pick(2, 4, 16);
            world.setup.takesOne = random.nextBoolean();
            world.unevenCalls = random.nextBoolean();
        }
        if (seed % OUTBOX_EVERY == 0) {
            world.relays = new Relays(seed, world.clock);
            world.relays.maxPending = world.relays.pick(3, 20, 100_000);
            world.relays.stormy();
        }
        keys = pick(1, 3, 10, 100);
        troubled = pick(0.0, 0.03, 0.1, 0.4);
        coalescing = pick(0, 0, 0, 1, 2);
        deduplicating = random.nextInt(4) == 0;
        tenants = random.nextInt(5) == 0;
        for (Kind kind : Kind.values()) {
            if (random.nextInt(kind == Kind.KILLER ? 8 : 2) == 0) {
                kinds.add(kind);
            }
        }
        kinds.add(Kind.NAMED);
        world.offsetGaps = random.nextBoolean();
        world.ownDeserializer = random.nextBoolean();
        world.killsInDecoding = random.nextInt(3) == 0;
        world.otherThread = job -> {
            if (world.random.nextInt(4) > 0) {
                job.run();
            }
        };
        world.kafka.eager = random.nextBoolean();
        world.faults.crash = pick(0.0, 0.003, 0.02);
        world.faults.freeze = pick(0.0, 0.003, 0.02);
        world.faults.rebalance = pick(0.0, 0.003, 0.02);
        world.faults.statementFails = pick(0.0, 0.003, 0.02);
        world.faults.replyLost = pick(0.0, 0.01, 0.05);
    }

    private Setup setup(Setup.Sabotage sabotage) {
        Setup setup = new Setup();
        setup.sabotage = sabotage;
        setup.partitions = pick(1, 2, 3, 5);
        setup.lanes = pick(1, 1, 2);
        setup.batchSize = pick(1, 4, 16, 64);
        setup.batchBytes = pick(40L, 8L << 20, 8L << 20);
        setup.fetchSize = pick(1, 5, 100);
        setup.takesOne = random.nextInt(8) == 0;
        setup.maxWait = ofMillis(pick(0, 0, 0, 300));
        setup.timeout = ofSeconds(4);
        setup.releaseAfter = ofMinutes(5);
        setup.holdKey = random.nextInt(4) == 0;
        setup.replayOvertaken = random.nextInt(8) == 0;
        setup.inboxAlways = random.nextInt(3) == 0;
        setup.maxPending = pick(8, 100_000, 100_000);
        int probeAfter = pick(0, 0, 0, 2);
        if (probeAfter > 0) {
            setup.rules = rules -> rules.probeIndividuallyAfter(probeAfter);
        }
        return setup;
    }

    /** Returns the breaches of the promises and of the ports' contracts. */
    List<String> run() {
        for (int i = pick(1, 2, 3); i > 0; i--) {
            world.start();
        }
        for (int burst = 1 + random.nextInt(8); burst > 0; burst--) {
            int size = pick(1, 5, 20, 60);
            during(() -> IntStream.range(0, size).forEach(i -> sendOne()));
        }
        for (int events = random.nextInt(10); events > 0; events--) {
            during(this::disturb);
        }
        for (int moves = pick(0, 0, 1, 4); moves > 0; moves--) {
            during(this::move);
        }
        world.runFor(ofMillis(STORM_MILLIS));
        world.faults.stop();
        if (world.relays != null) {
            world.relays.calm();
        }
        // Held keys wait for an operator, and so does poison that too few successes speak against.
        world.runUntil(world::isQuiet, ofMinutes(1));
        for (int round = 0;
                round < 2_000 && !world.runUntil(() -> world.isQuiet() && world.isSettled(), ofSeconds(30));
                round++) {
            if (world.setup.holdKey) {
                List.copyOf(world.tables.letters.values()).forEach(letter -> operate(letter, 1));
            }
            if (world.isQuiet()
                    && world.nodes.stream()
                            .flatMap(node -> node.statuses().stream())
                            .anyMatch(status -> status.state() == HandlerState.SUSPENDED)) {
                world.release();
            }
        }
        List<String> breaches =
                new ArrayList<>(world.violations.stream().distinct().toList());
        world.stops.forEach(stop -> breaches.add("a lane stops: " + stop.getMessage()));
        if (!world.isSettled()) {
            breaches.add("it never settles: " + world.inKafka() + " in Kafka, inbox " + world.inbox() + ", "
                    + world.nodes.stream().map(Node::statuses).toList());
        }
        breaches.addAll(Promise.allBreaches(world));
        if (world.relays != null) {
            breaches.addAll(outboxBreaches(world.relays));
        }
        return breaches;
    }

    /** Each key has the events of what was applied, in that order. A restored backup cannot take events back. */
    private List<String> outboxBreaches(Relays relays) {
        List<String> breaches = new ArrayList<>(relays.finish());
        relays.struck.forEach((fault, times) -> world.faults.struck.merge(fault, times, Integer::sum));
        Map<String, Sent> byText = world.sent.stream().collect(Collectors.toMap(Sent::toString, sent -> sent));
        Collector<Sent, ?, Map<Object, List<Sent>>> byKey =
                Collectors.groupingBy(sent -> sent.key == null ? sent : sent.key);
        if (backup == null
                && !relays.published().stream()
                        .map(byText::get)
                        .collect(byKey)
                        .equals(world.applied().stream().collect(byKey))) {
            breaches.add("The events are not those of what was applied");
        }
        return breaches;
    }

    private void during(Runnable action) {
        world.after(ofMillis(random.nextInt(STORM_MILLIS)), action);
    }

    private void sendOne() {
        String key = random.nextInt(10) == 0 ? null : "key" + random.nextInt(keys);
        Sent sent = world.send(
                key, random.nextDouble() < troubled ? kinds.get(random.nextInt(kinds.size())) : Kind.HEALTHY);
        if (sent.kind == Kind.KILLER) {
            kinds.remove(Kind.KILLER);
        }
        sent.coalesceKey = coalescing == 0 ? null : coalescing == 1 ? key : "customer" + random.nextInt(5);
        sent.group = tenants ? pick("a", "b", null) : null;
        if (deduplicating && random.nextInt(10) > 0) {
            sent.messageId = "id" + (random.nextInt(4) > 0 ? sent.id : Math.max(0, sent.id - random.nextInt(20)));
        }
    }

    private void disturb() {
        Duration length = ofMillis(random.nextInt(30_000));
        switch (random.nextInt(10)) {
            case 0 -> whileTrue(length, down -> world.databaseDown = down);
            case 1 -> whileTrue(length, down -> world.kafka.down = down);
            case 2 -> whileTrue(length, away -> world.deadLetterTableAway = away);
            case 3 ->
                whileTrue(
                        length,
                        paused -> world.control(now -> new Control(
                                paused, now.resumes() + 1, now.releases(), now.revision(), now.requests())));
            case 4 -> outage(length);
            case 5 -> restart();
            case 6 -> backUpAndRestore(length);
            case 7 -> steer(length);
            default -> List.copyOf(world.tables.letters.values()).forEach(letter -> operate(letter, 0.6));
        }
    }

    private void steer(Duration length) {
        if (random.nextInt(3) == 0) {
            world.ask(random.nextBoolean(), null);
            return;
        }
        world.deadLetters().forEach(sent -> sent.mended |= sent.kind == Kind.KILLER || random.nextBoolean());
        long run = world.replayAll(pick(0, 2, 50), true);
        if (random.nextBoolean()) {
            world.after(length.dividedBy(pick(10, 1_000)), () -> world.cancel(run));
        }
    }

    private void whileTrue(Duration length, Consumer<Boolean> state) {
        state.accept(true);
        world.after(length, () -> state.accept(false));
    }

    private void outage(Duration length) {
        SimHandler.Outage outage = pick(SimHandler.Outage.values());
        if (outage == SimHandler.Outage.UNCLASSIFIED
                || outage == SimHandler.Outage.NOTHING_DECODES
                || outage == SimHandler.Outage.DESERIALIZER_DOWN) {
            world.toleratedPerOutages += (2 * world.setup.threshold) * world.setup.partitions;
        }
        world.outageHits = this.<Predicate<Sent>>pick(
                sent -> true, sent -> true, sent -> sent.id % 2 == 0, sent -> Objects.hashCode(sent.key) % 2 == 0);
        whileTrue(length, on -> world.outage = on ? outage : SimHandler.Outage.NONE);
    }

    private void restart() {
        world.nodes.stream().filter(node -> !node.busy).findFirst().ifPresent(node -> {
            node.stop();
            world.after(ofMillis(random.nextInt(2_000)), world::start);
        });
    }

    /** Not after a backup: offsets that an operator has set beat a restored row. */
    private void move() {
        if (backup == null) {
            moving = true;
            world.moves.move();
        }
    }

    /** A backup from before the first claim is another database, which stops the handler. */
    private void backUpAndRestore(Duration age) {
        if (backup == null
                && !moving
                && world.tables.positions.size() == world.setup.partitions
                && !world.tables.control.paused()) {
            backup = world.tables.copy();
            world.after(age, () -> {
                world.tables = backup;
                world.faults.struck.merge("restore", 1, Integer::sum);
            });
        }
    }

    private void operate(Tables.Letter letter, double chance) {
        if (random.nextDouble() >= chance) {
            return;
        }
        Sent sent = world.of(letter.row().envelope());
        if (random.nextInt(3) == 0) {
            world.tables.discard(letter);
        } else {
            sent.mended |= sent.kind == Kind.KILLER || random.nextBoolean();
            world.tables.replay(letter, random.nextInt(3) == 0);
            world.faults.struck.merge("replay", 1, Integer::sum);
        }
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
