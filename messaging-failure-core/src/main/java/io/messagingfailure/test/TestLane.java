package io.messagingfailure.test;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.jdbc.JdbcStorage;
import io.messagingfailure.internal.lane.Lane;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.port.StopException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.random.RandomGenerator;

/** The one lane of a handler during one test, which runs on the test's thread. */
final class TestLane {

    private record Origin(String topic, long offset) {}

    private record Running(Lane lane, LaneContext context, Ledger ledger) {}

    /** What {@link #step()} says once the handler has stopped. */
    private static final long NEVER = Long.MAX_VALUE;

    /** A test can move the clock by exactly the delay that its rule names. */
    private static final RandomGenerator NO_JITTER = () -> 0;

    private final TestLanes.Recipe recipe;
    private final JdbcStorage storage;
    private final MemorySource source;
    private final Map<Origin, Ledger.Entry> entries = new HashMap<>();
    private final Set<Partition> partitions = new HashSet<>();
    private Control control = Control.INITIAL;
    private Status status = Status.NOT_STARTED;
    private Running running;

    TestLane(TestLanes.Recipe recipe, JdbcStorage storage) {
        this.recipe = recipe;
        this.storage = storage;
        this.source = new MemorySource(storage.positions(recipe.info().group()));
        this.running = start();
    }

    private Running start() {
        LaneContext real = recipe.contexts().create(source, () -> control);
        Ledger ledger = new Ledger(real.handler(), real.listener(), this::entry);
        LaneContext noted = new LaneContext(
                real.settings(),
                real.rules(),
                ledger,
                real.hook(),
                real.interceptor(),
                source,
                real.store(),
                real.control(),
                ledger,
                real.clock(),
                NO_JITTER);
        return new Running(recipe.lanes().apply(noted), noted, ledger);
    }

    HandlerInfo info() {
        return recipe.info();
    }

    Status status() {
        return status;
    }

    Ledger.Entry append(Envelope record) {
        source.append(record);
        partitions.add(Partition.of(record));
        return entry(record);
    }

    private Ledger.Entry entry(Envelope record) {
        return entries.computeIfAbsent(new Origin(record.topic(), record.offset()), origin -> new Ledger.Entry());
    }

    /** Takes in what operators have asked since, which may start a stopped handler again. */
    void readControl() {
        Control before = control;
        control = storage.control(info().group(), info().name());
        if (isStopped() && control.resumes() != before.resumes()) {
            running = start();
            change(Status.RUNNING);
        }
    }

    /** Does the next piece of work, and returns the milliseconds until there may be more. */
    long step() {
        if (isStopped()) {
            return NEVER;
        }
        try {
            long wait = running.lane().step();
            change(running.lane().status());
            return wait;
        } catch (StopException e) {
            running.lane().close();
            running.ledger().close();
            change(new Status(HandlerState.STOPPED, String.valueOf(e.getMessage())));
            return NEVER;
        }
    }

    /** The time for which the lane holds records back in the hope of a fuller batch. */
    Duration batchWait() {
        return status.state() == HandlerState.RUNNING && source.buffered() > 0
                ? running.context().settings().maxWait()
                : Duration.ZERO;
    }

    boolean hasWaiting() {
        return entries.values().stream().anyMatch(entry -> entry.fate == Fate.WAITING);
    }

    /** Whether a replay with a rate has dead letters left that have not had their turn. */
    boolean awaitsReplay() {
        return status.state() == HandlerState.RUNNING
                && partitions.stream()
                        .anyMatch(partition -> !running.context()
                                .store()
                                .replays()
                                .queuedRuns(partition)
                                .isEmpty());
    }

    int requeued() {
        return running.ledger().requeued();
    }

    /** Whether time alone will bring a waiting message further. */
    boolean awaitsRetry() {
        return status.state() == HandlerState.RUNNING
                && hasWaiting()
                && entries.values().stream()
                                .filter(entry -> entry.fate == Fate.WAITING)
                                .count()
                        > held();
    }

    boolean awaitsProbe() {
        return status.state() == HandlerState.SUSPENDED && hasWaiting();
    }

    /** How many messages wait behind a dead letter that holds their key. */
    private long held() {
        if (!running.context().settings().holdKey()) {
            return 0;
        }
        long held = 0;
        for (Partition partition : partitions) {
            List<InboxEntry> rows = new ArrayList<>();
            running.context().store().scan(partition, rows::add);
            Set<Long> keys = new HashSet<>();
            Set<Long> blocked = new HashSet<>();
            for (InboxEntry row : rows) {
                if (row.state() == RowState.HELD) {
                    keys.add(row.keyHash());
                } else if (keys.contains(row.keyHash())) {
                    blocked.add(row.seq());
                }
            }
            held += rows.stream()
                    .filter(row -> blocked.contains(row.winnerSeq()))
                    .count();
        }
        return held;
    }

    /** Drops the lane and writes nothing, since the tables are about to be emptied or closed. */
    void close() {
        if (!isStopped()) {
            running.ledger().close();
        }
        change(Status.NOT_STARTED);
    }

    private boolean isStopped() {
        return status.state() == HandlerState.STOPPED;
    }

    private void change(Status now) {
        Status before = status;
        status = now;
        if (now.state() != before.state()) {
            recipe.observers().stateChanged(before, now);
        }
    }
}
