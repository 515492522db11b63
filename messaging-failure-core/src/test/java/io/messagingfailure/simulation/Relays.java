package io.messagingfailure.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.internal.port.OutboxUnavailableException;
import io.messagingfailure.internal.relay.Backlog;
import io.messagingfailure.internal.relay.OutboxRow;
import io.messagingfailure.internal.relay.OutboxStore;
import io.messagingfailure.internal.relay.OutgoingRecord;
import io.messagingfailure.internal.relay.Relay;
import io.messagingfailure.internal.relay.RelayContext;
import io.messagingfailure.internal.relay.RelayListener;
import io.messagingfailure.internal.relay.Survey;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Real relays between a simulated outbox table and a simulated broker. Its owner moves the clock, and commits records.
 * It has random numbers of its own, so it changes nothing else about a seed.
 */
final class Relays {

    /** A safeguard to take away, to show that the checks notice. */
    enum Sabotage {
        NONE,
        CURSOR,
        HELD_KEY,
        GOING_ON
    }

    private record Timer(long at, long order, Runnable action) {}

    /** One instance. Its clock may be wrong, so that it takes a lease too early or trusts its own too long. */
    final class Instance {
        final Backlog backlog = new Backlog(maxPending);
        final Relay relay;
        final Survey survey;
        final Queue<Timer> timers =
                new PriorityQueue<>(Comparator.comparingLong(Timer::at).thenComparingLong(Timer::order));
        long relayAt = Long.MAX_VALUE;
        long surveyAt;
        long frozenUntil;

        Instance() {
            long skew = hits(wrongClock, "wrong clock") ? random.nextInt(30_000) - 15_000 : 0;
            InstantSource own = () -> clock.instant().plusMillis(skew);
            OutboxStore store = table.connect(own);
            RelayContext context = new RelayContext(
                    "relay" + order++, () -> store, broker.connect(this), backlog, new RelayListener() {}, own);
            relay = new Relay(context, () -> relayAt = 0);
            survey = new Survey(context, relay);
        }

        void after(long millis, Runnable action) {
            timers.add(new Timer(clock.millis() + millis, order++, action));
        }

        long nextAt() {
            return Math.max(
                    frozenUntil,
                    Math.min(
                            Math.min(relayAt, surveyAt),
                            timers.isEmpty() ? Long.MAX_VALUE : timers.peek().at()));
        }

        void step() {
            long now = clock.millis();
            if (!timers.isEmpty() && timers.peek().at() <= now) {
                timers.remove().action().run();
            } else if (relayAt <= now) {
                relayAt = Long.MAX_VALUE;
                long wait = Math.min(relay.step(), Integer.MAX_VALUE);
                relayAt = Math.min(relayAt, now + wait);
            } else {
                surveyAt = now + survey.step();
            }
        }
    }

    final Random random;
    final SimClock clock;
    final SimOutboxTable table = new SimOutboxTable(this);
    final SimBroker broker = new SimBroker(this);
    final List<Instance> processes = new ArrayList<>();
    final Map<String, Integer> struck = new TreeMap<>();

    /** The chance of each kind of fault at each step, statement or record. */
    double crash;

    double freeze;
    double statementFails;
    double leaderLost;
    double wrongClock;
    int maxPending = 100_000;
    Sabotage sabotage = Sabotage.NONE;

    private final List<OutboxRow> committed = new ArrayList<>();
    private final Set<Long> everTooLarge = new HashSet<>();
    private final Set<Long> discarded = new HashSet<>();
    private final List<String> violations = new ArrayList<>();
    private long ids;
    private long order;

    Relays(long seed, SimClock clock) {
        this.random = new Random(seed * 0x9e3779b97f4a7c15L);
        this.clock = clock;
    }

    /** Draws how often each fault strikes, and starts some relays. */
    Relays stormy() {
        crash = pick(0.0, 0.002, 0.01);
        freeze = pick(0.0, 0.005, 0.02);
        statementFails = pick(0.0, 0.003, 0.03);
        leaderLost = pick(0.0, 0.003, 0.02);
        wrongClock = pick(0.0, 0.5);
        return start(pick(1, 2, 3));
    }

    Relays start(int count) {
        IntStream.range(0, count).forEach(i -> processes.add(new Instance()));
        return this;
    }

    void calm() {
        crash = freeze = statementFails = leaderLost = 0;
        broker.missingTopics.clear();
    }

    /** Gives a record its id, as the insert at the end of a transaction does. Nobody sees it before its commit. */
    OutboxRow insert(String topic, String key, String value) {
        long id = ++ids;
        return new OutboxRow(
                id,
                clock.millis(),
                key == null ? -id : (topic + key).hashCode() & 0xffffffffL,
                new OutgoingRecord(topic, null, null, null, value.getBytes(UTF_8), List.of(), null));
    }

    /** What a send checks first. */
    void requireRoom(String topic) {
        try {
            anyProcess().backlog.requireRoom(topic);
        } catch (OutboxUnavailableException e) {
            note("full outbox");
            throw e;
        }
    }

    void commit(List<OutboxRow> rows) {
        Instance process = anyProcess();
        for (OutboxRow row : rows) {
            if (!table.rows.isEmpty() && row.id() < table.rows.lastKey()) {
                note("ids out of order");
            }
            table.rows.put(row.id(), row);
            committed.add(row);
            process.relay.committed(row.record().topic(), 1);
        }
    }

    private Instance anyProcess() {
        return processes.get(random.nextInt(processes.size()));
    }

    /** An operator mends each refused record and has it tried again, or discards it. */
    void decideOnRefusals() {
        for (long id : List.copyOf(table.refused)) {
            if (random.nextBoolean()) {
                broker.tooLarge.remove(id);
                table.refused.remove(id);
            } else {
                discarded.add(id);
                table.delete(id);
            }
        }
    }

    /** Does all that is due, and returns when there is more. */
    long runDue() {
        for (int spins = 0; ; spins++) {
            assertThat(spins).as("steps of the relays without a wait").isLessThan(50_000);
            Instance due = processes.stream()
                    .min(Comparator.comparingLong(Instance::nextAt))
                    .orElseThrow();
            if (due.nextAt() > clock.millis()) {
                return due.nextAt();
            } else if (hits(crash, "crashed relay")) {
                processes.set(processes.indexOf(due), new Instance());
            } else if (hits(freeze, "frozen relay")) {
                due.frozenUntil = clock.millis() + random.nextInt(30_000);
            } else {
                due.step();
            }
        }
    }

    void runFor(long millis) {
        long end = clock.millis() + millis;
        while (clock.millis() < end) {
            clock.advanceTo(Math.min(end, runDue()));
        }
        runDue();
    }

    /** Ends the faults, lets the relays finish, and returns the breaches of the outbox's promises. */
    List<String> finish() {
        calm();
        for (int seconds = 0; seconds < 600 && !table.rows.isEmpty(); seconds++) {
            decideOnRefusals();
            runFor(1_000);
        }
        Set<OutboxRow> firstSeen = new LinkedHashSet<>(broker.log);
        if (firstSeen.size() < broker.log.size()) {
            note("repeated record");
        }
        List<String> breaches = new ArrayList<>(violations);
        committed.stream()
                .filter(row -> !firstSeen.contains(row) && !discarded.contains(row.id()))
                .forEach(row -> breaches.add("EVENT_MISSING: " + row.id()));
        Map<Long, Integer> places = new HashMap<>();
        committed.forEach(row -> places.put(row.id(), places.size()));
        Map<Long, Integer> newestOfKey = new HashMap<>();
        for (OutboxRow row : firstSeen) {
            Integer place = places.get(row.id());
            if (place == null) {
                breaches.add("EVENT_OF_ROLLED_BACK_WORK: " + row.id());
            } else if (newestOfKey.merge(row.keyHash(), place, Math::max) > place) {
                breaches.add("EVENT_OUT_OF_KEY_ORDER: " + row.id());
            }
        }
        return breaches.stream().limit(5).toList();
    }

    /** The values that were published, each where it was first seen. */
    List<String> published() {
        return broker.log.stream()
                .distinct()
                .map(row -> new String(row.record().value(), UTF_8))
                .toList();
    }

    void refused(OutboxRow row) {
        note("refused record");
        if (!everTooLarge.contains(row.id())) {
            violations.add("HEALTHY_REFUSED: " + row.id());
        }
    }

    void makeTooLarge(OutboxRow row) {
        everTooLarge.add(row.id());
        broker.tooLarge.add(row.id());
    }

    boolean hits(double chance, String fault) {
        boolean hit = chance > 0 && random.nextDouble() < chance;
        if (hit) {
            note(fault);
        }
        return hit;
    }

    void note(String event) {
        struck.merge(event, 1, Integer::sum);
    }

    @SafeVarargs
    final <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
