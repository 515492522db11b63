package io.messagingfailure.simulation;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.simulation.SimHandler.Outage;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** One outage of healthy traffic under the default settings, drawn from a seed, and the bounds that the docs state. */
final class OutageScenario {

    /** Which messages fail, and the most dead letters that this may cost a lane before {@code release-after}. */
    enum Reach {
        ALL(9),
        ALL_BUT_IGNORED(20),
        HALF_OF_THE_KEYS(30),
        HALF_OF_THE_MESSAGES(30),
        A_THIRD_OF_THE_MESSAGES(60);

        final int bound;

        Reach(int bound) {
            this.bound = bound;
        }
    }

    final World world;
    final Reach reach;

    private final Random random;
    private final Outage outage;
    private final int keys;
    private final long gapMillis;
    private final int backlog;
    private final boolean restarts;
    private final List<String> breaches = new ArrayList<>();
    private int cost;

    OutageScenario(long seed) {
        random = new Random(seed * 0x9e3779b97f4a7c15L);
        Setup setup = new Setup();
        setup.partitions = pick(1, 1, 3);
        setup.lanes = pick(1, 1, setup.partitions);
        setup.batchSize = pick(20, 500);
        setup.takesOne = random.nextInt(4) == 0;
        setup.inboxAlways = random.nextInt(4) == 0;
        world = new World(random.nextLong(), setup);
        reach = pick(Reach.values());
        outage = pick(
                Outage.UNCLASSIFIED,
                Outage.UNCLASSIFIED,
                Outage.NOTHING_DECODES,
                Outage.DESERIALIZER_DOWN,
                Outage.REFUSED);
        keys = pick(2, 8, 20, 100, 1_000_000);
        gapMillis = pick(100L, 100L, 1_000L, 10_000L, 1_200_000L);
        backlog = pick(0, 0, 0, 1_200);
        restarts = setup.lanes == 1 && random.nextInt(4) == 0;
        if (seed % Scenario.PARALLEL_EVERY == 0) {
            setup.parallelism = pick(4, 64);
            setup.takesOne = random.nextInt(4) > 0;
            setup.callMillis = pick(5L, 50L);
            world.unevenCalls = random.nextBoolean();
        }
    }

    List<String> run() {
        world.start();
        for (int i = 0; i < 150; i++) {
            send();
        }
        world.runFor(ofSeconds(10));
        long salt = random.nextLong();
        world.outage = outage;
        world.outageHits = sent -> switch (reach) {
            case ALL, ALL_BUT_IGNORED -> true;
            case HALF_OF_THE_KEYS -> sent.key.hashCode() % 2 == 0;
            case HALF_OF_THE_MESSAGES -> new Random((salt + sent.id) * 0x9e3779b97f4a7c15L).nextInt(2) == 0;
            case A_THIRD_OF_THE_MESSAGES -> new Random((salt + sent.id) * 0x9e3779b97f4a7c15L).nextInt(3) == 0;
        };
        long start = world.clock.millis();
        for (int i = 0; i < backlog; i++) {
            send();
        }
        int messages = gapMillis > 60_000 ? 12 : gapMillis > 1_000 ? 200 : 900;
        for (int i = 1; i <= messages; i++) {
            send();
            world.runFor(ofMillis(gapMillis));
            if (restarts && i % (messages / 3 + 1) == 0) {
                world.nodes.get(0).kill();
                world.runFor(ofSeconds(2));
            }
        }
        boolean held = isAnyHeld();
        world.runFor(ofSeconds(60));
        checkCost(world.clock.millis() - start);
        checkThatItSaysSo(held && isAnyHeld());
        checkRecovery();
        world.toleratedPerOutages = Integer.MAX_VALUE;
        breaches.addAll(world.violations);
        breaches.addAll(Promise.allBreaches(world));
        return breaches;
    }

    private void send() {
        boolean ignored = reach == Reach.ALL_BUT_IGNORED && random.nextInt(10) == 0;
        world.send("key" + random.nextInt(keys), ignored ? Kind.IGNORED : Kind.HEALTHY);
    }

    private void checkCost(long millis) {
        int dead = world.deadLetters().size();
        long hours = millis / world.setup.releaseAfter.toMillis();
        long released = 10 * (reach == Reach.ALL ? Math.min(1, hours) : hours);
        // The transient rule gives up after an hour, but only while others succeed.
        boolean givesUp = hours > 0 && reach != Reach.ALL;
        long bound = outage == Outage.REFUSED ? (givesUp ? Integer.MAX_VALUE : 0) : reach.bound + released;
        cost = hours > 0 ? 0 : dead;
        if (dead > bound * world.setup.lanes) {
            breaches.add(dead + " dead letters, where " + bound + " are stated for a lane");
        }
    }

    /** Failures that still have retries, beside successes, are ordinary work. */
    private void checkThatItSaysSo(boolean held) {
        if (!world.inbox().isEmpty() && (held || reach == Reach.ALL) && !isSuspended()) {
            breaches.add("messages wait, and it says " + world.nodes.get(0).statuses());
        }
    }

    private void checkRecovery() {
        world.outage = Outage.NONE;
        world.setup.callMillis = 0;
        if (!world.runUntil(() -> world.isSettled() && !isSuspended(), ofSeconds(30))) {
            breaches.add("30 s after the end " + world.inbox().size() + " wait: "
                    + world.nodes.get(0).statuses());
        }
    }

    private boolean isAnyHeld() {
        return world.tables.inboxRows().anyMatch(row -> row.attempts().standing() == Attempts.Standing.HELD);
    }

    private boolean isSuspended() {
        return world.nodes.get(0).statuses().stream().anyMatch(status -> status.state() == HandlerState.SUSPENDED);
    }

    int costPerLane() {
        return Math.floorDiv(cost + world.setup.lanes - 1, world.setup.lanes);
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    @Override
    public String toString() {
        return outage + " of " + reach + ", " + keys + " keys, a message every " + gapMillis + " ms after " + backlog
                + (restarts ? ", restarts, " : ", ") + world.setup;
    }
}
