package io.messagingfailure.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.GuardState;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.ReplayRun;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.port.StopException;
import io.messagingfailure.internal.port.WaitingRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Real lanes, buffers and claimers between a simulated Kafka and a simulated database, on one thread and a simulated
 * clock. Everything random comes from the seed.
 */
public final class World {

    static final String HANDLER = "handler";
    static final String GROUP = "group";
    static final String EVENTS = "events";
    static final boolean REPLAYING = Long.getLong("seed") != null;

    private record Timer(long at, long order, Runnable action) {}

    public final Setup setup;
    public final Random random;
    public final SimClock clock = new SimClock();
    public final List<Sent> sent = new ArrayList<>();
    public final List<List<Sent>> calls = new ArrayList<>();
    public final List<DeadLetter> reported = new ArrayList<>();
    public final Set<HandlerState> states = EnumSet.noneOf(HandlerState.class);
    public final List<StopException> stops = new ArrayList<>();
    public final List<Node> nodes = new ArrayList<>();

    public SimHandler.Outage outage = SimHandler.Outage.NONE;

    /** The messages that the outage concerns. */
    public Predicate<Sent> outageHits = message -> true;

    /** What the handler did outside its transaction, in order. */
    final List<Sent> outsideEffects = new ArrayList<>();

    public SimHandler.Script script;
    /** Runs the work that a lane hands to its other thread. */
    public Executor otherThread = Runnable::run;

    public boolean killsInDecoding;

    /** How long a parallel call waits before it begins, as for a connection. */
    public Duration workersStartAfter = Duration.ZERO;

    /** Whether a parallel call may take up to forty times as long as usual. */
    public boolean unevenCalls;

    public boolean ownDeserializer;
    public boolean alwaysReplayOthers;
    public boolean databaseDown;
    public boolean deadLetterTableAway;
    public int starts;
    public int abandonedThreads;
    public int transactions;
    public int rowsWritten;
    public int rowsLoaded;
    public int idsLookedUp;
    public int failedKeysLookedUp;

    final SimKafka kafka;
    final Faults faults = new Faults(this);
    final Moves moves = new Moves(this);
    final SimWorkers workers = new SimWorkers(this);
    final Overlaps overlaps = new Overlaps(this);
    final Map<LaneListener.Count, Integer> counts = new EnumMap<>(LaneListener.Count.class);
    final Set<Integer> everStored = new HashSet<>();
    final List<DeadLetter> reportedEarly = new ArrayList<>();

    /** Misuses of the ports. They are collected, because the engine survives whatever is thrown at it. */
    final List<String> violations = new ArrayList<>();

    /** How many healthy messages the unclassified outages so far may cost. */
    int toleratedPerOutages;

    /** If it is set, the handler sends an event with each write. */
    Relays relays;

    Tables tables = new Tables();
    boolean offsetGaps;

    /** Messages that became dead letters on an earlier failure, after an operator had given up. */
    final Set<Sent> givenUp = new HashSet<>();

    private final Queue<Timer> timers =
            new PriorityQueue<>(Comparator.comparingLong(Timer::at).thenComparingLong(Timer::order));
    private long ids;

    public World(long seed, Setup setup) {
        this.setup = setup;
        this.random = new Random(seed);
        this.kafka = new SimKafka(setup.partitions, random);
    }

    public Node start() {
        starts++;
        Node node = new Node(this);
        nodes.add(node);
        return node;
    }

    public Sent send(String key, Kind kind) {
        int number = key == null ? random.nextInt(setup.partitions) : Math.floorMod(key.hashCode(), setup.partitions);
        Partition partition = kafka.partitions.get(number);
        long offset = kafka.end(partition) + (offsetGaps ? random.nextInt(3) : 0);
        byte[] keyBytes = key == null || setup.sabotage == Setup.Sabotage.KEY_CHECK ? null : key.getBytes(UTF_8);
        Envelope envelope =
                new Envelope(SimKafka.TOPIC, number, offset, sent.size(), false, keyBytes, new byte[8], List.of());
        kafka.log(partition).put(offset, envelope);
        sent.add(new Sent(sent.size(), key, kind, envelope));
        return sent.get(sent.size() - 1);
    }

    /** Sends messages with keys drawn from 10,000. */
    public void send(int count, Kind kind) {
        for (int i = 0; i < count; i++) {
            send("key" + random.nextInt(10_000), kind);
        }
    }

    public void after(Duration delay, Runnable action) {
        timers.add(new Timer(clock.millis() + delay.toMillis(), ids++, action));
    }

    public void runFor(Duration duration) {
        runUntil(() -> false, duration);
    }

    /** Runs until every message has its fate, and checks the promises that hold in any world. */
    public void settle(Duration limit) {
        boolean settled = runUntil(() -> isQuiet() && isSettled(), limit);
        assertThat(violations).isEmpty();
        if (!settled) {
            throw new AssertionError("Not settled after " + limit + ": " + inKafka() + " in Kafka, inbox "
                    + inbox().stream().limit(10).toList() + ", "
                    + nodes.stream().map(Node::statuses).toList());
        }
    }

    /** Returns whether {@code done}, which is asked between steps, came true in time. */
    public boolean runUntil(BooleanSupplier done, Duration limit) {
        long end = clock.millis() + limit.toMillis();
        long lastTime = 0;
        for (int spins = 0; !done.getAsBoolean(); spins = clock.millis() == lastTime ? spins + 1 : 0) {
            if (clock.millis() >= end) {
                return false;
            }
            if (spins > 50_000) {
                throw new AssertionError("A lane spins without waiting: "
                        + nodes.stream().map(Node::statuses).toList() + violations);
            }
            lastTime = clock.millis();
            turn(end);
        }
        return true;
    }

    private void turn(long end) {
        while (!timers.isEmpty() && timers.peek().at() <= clock.millis()) {
            timers.poll().action().run();
        }
        boolean stepped = workers.runDue();
        long next = Math.min(end, workers.nextAt());
        if (relays != null) {
            next = Math.min(next, relays.runDue());
        }
        for (Node node : List.copyOf(nodes)) {
            for (Node.Slot slot : node.slots) {
                if (!node.dead && !node.busy) {
                    slot.consumer.poll();
                    if (slot.wakeAt <= clock.millis()) {
                        slot.step();
                        stepped = true;
                    }
                    next = Math.min(next, slot.wakeAt);
                }
            }
        }
        if (!stepped) {
            clock.advanceTo(
                    timers.isEmpty() ? next : Math.min(next, timers.peek().at()));
        }
    }

    /** On a worker, other calls go on meanwhile. */
    public void spend(Duration time) {
        workers.spend(time.toMillis());
    }

    /** The most calls that one process has had in the handler at once. */
    public int mostCallsAtOnce() {
        return overlaps.most;
    }

    /** Takes a backup of the database, and returns what restores it. */
    public Runnable backUp() {
        Tables backup = tables.copy();
        return () -> tables = backup;
    }

    public List<GuardState> guardStates() {
        return tables.positions.values().stream()
                .map(row -> row.position().guard())
                .toList();
    }

    void emit(List<Sent> writes) {
        if (relays != null) {
            relays.commit(writes.stream()
                    .map(sent -> relays.insert(EVENTS, sent.key, sent.toString()))
                    .toList());
        }
    }

    boolean isHit(Sent message) {
        return message.kind != Kind.IGNORED && outageHits.test(message);
    }

    /** An operator asks the outage guard to let go. */
    public void release() {
        control(now -> new Control(now.paused(), now.resumes(), now.releases() + 1, now.revision(), now.requests()));
    }

    /** An operator says that the cause is mended. */
    public void resume() {
        control(now -> new Control(false, now.resumes() + 1, now.releases(), now.revision(), now.requests()));
    }

    /** An operator asks to try, or gives up on, the failed rows with this root cause, or all if that is null. */
    public void ask(boolean givesUp, Failure cause) {
        WaitingRequest request = new WaitingRequest(
                ids++,
                givesUp,
                clock.millis(),
                clock.millis(),
                Long.MAX_VALUE,
                cause == null ? null : WaitingRequest.Cause.of(cause));

        control(now -> new Control(
                now.paused(),
                now.resumes(),
                now.releases(),
                now.revision(),
                Stream.concat(now.requests().stream(), Stream.of(request)).toList()));
    }

    boolean isQuiet() {
        return timers.isEmpty();
    }

    boolean isSettled() {
        return kafka.partitions.stream().allMatch(partition -> position(partition) == kafka.end(partition))
                && tables.inboxRows().allMatch(row -> row.state() == RowState.HELD)
                && tables.letters.values().stream().allMatch(letter -> letter.state() == Tables.LetterState.DEAD);
    }

    /** It is -1 while the row is still that of another cluster. */
    long position(Partition partition) {
        Positions.Row row = tables.positions.get(partition);
        if (row == null) {
            return 0;
        }
        return row.logs().current().differsFrom(kafka.cluster.id())
                ? -1
                : row.position().offset();
    }

    /** How many records no position has passed. */
    public int inKafka() {
        return kafka.partitions.stream()
                .mapToInt(partition ->
                        kafka.log(partition).tailMap(position(partition)).size())
                .sum();
    }

    public List<Sent> applied() {
        return Collections.unmodifiableList(tables.effects);
    }

    public List<Sent> inbox() {
        return tables.inboxRows()
                .filter(row -> row.state() != RowState.HELD)
                .map(row -> of(row.envelope()))
                .toList();
    }

    public InboxRow inboxRowOf(Sent message) {
        return tables.inboxRows()
                .filter(row -> of(row.envelope()).equals(message))
                .findFirst()
                .orElseThrow();
    }

    public List<Sent> deadLetters() {
        return tables.letters.values().stream()
                .map(letter -> of(letter.row().envelope()))
                .toList();
    }

    public Sent of(Envelope envelope) {
        return sent.get(Sent.idOf(envelope));
    }

    public int count(LaneListener.Count count) {
        return counts.getOrDefault(count, 0);
    }

    public void replay(Sent message) {
        tables.replay(letterOf(message), false);
    }

    public void replayEvenIfOvertaken(Sent message) {
        tables.replay(letterOf(message), true);
    }

    public void replayAll() {
        replayAll(0, true);
    }

    /** Returns the run. */
    public long replayAll(int perSecond, boolean mayStop) {
        return tables.replayAll(perSecond, mayStop);
    }

    public void cancel(long run) {
        tables.cancel(run);
    }

    public long queuedReplays() {
        return tables.letters.values().stream()
                .filter(letter -> letter.state() == Tables.LetterState.QUEUED)
                .count();
    }

    public Map<Long, String> bypassedRuns() {
        return tables.bypassed;
    }

    public ReplayRun run(long id) {
        return tables.run(id);
    }

    public void discard(Sent message) {
        tables.discard(letterOf(message));
    }

    /** The stored dead letter of a message. */
    public Tables.Letter letterOf(Sent message) {
        return tables.letters.values().stream()
                .filter(letter -> Sent.idOf(letter.row().envelope()) == message.id)
                .findFirst()
                .orElseThrow();
    }

    public void control(UnaryOperator<Control> change) {
        tables.control = change.apply(tables.control);
    }

    /** Prints what happens while one seed is replayed. */
    void trace(Supplier<String> event) {
        if (REPLAYING) {
            System.out.println(clock.instant() + " " + event.get());
        }
    }

    String uniqueId() {
        return "id" + ids++;
    }

    void check(boolean holds, String violation) {
        if (!holds) {
            violations.add(violation);
        }
    }
}
