package io.messagingfailure.simulation;

import static java.time.Duration.ofMillis;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.DeadLetterInterceptor;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.FailedKey;
import io.messagingfailure.internal.port.Fence;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.LogHistory;
import io.messagingfailure.internal.port.LogId;
import io.messagingfailure.internal.port.MessageId;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.ReplayRun;
import io.messagingfailure.internal.port.Replays;
import io.messagingfailure.internal.port.RowId;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.Store;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.port.Transaction;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One lane's connection to the simulated database. Every call is a point at which a fault can strike. */
final class SimStore implements Store, Positions {

    private final World world;
    private final Node node;
    private final Witness witness;

    @SuppressWarnings("ThreadLocalUsage")
    private final ThreadLocal<Tx> bound = new ThreadLocal<>();

    SimStore(World world, Node node) {
        this(world, node, new Witness.Of(world));
    }

    SimStore(World world, Node node, Witness witness) {
        this.world = world;
        this.node = node;
        this.witness = witness;
    }

    private final class Tx implements Transaction {

        final List<Sent> writes = new ArrayList<>();
        Throwable doom;
        boolean aborted;

        @Override
        public Commit commit(Settlement settlement) {
            world.check(equals(bound.get()), "a transaction is committed after its end");
            bound.set(null);
            if (aborted) {
                throw new StoreException("The connection was aborted", null);
            }
            return doom != null ? new Commit.Refused(doom, false) : SimStore.this.commit(settlement, writes);
        }

        @Override
        public boolean rollback() {
            if (!equals(bound.get())) {
                return true;
            }
            bound.set(null);
            return !aborted;
        }

        @Override
        public void abort() {
            aborted = true;
        }
    }

    /** The handler's own write, and its event if the world has an outbox. */
    void write(Sent sent) {
        if (world.relays != null) {
            world.relays.requireRoom(World.EVENTS);
        }
        (bound.get() == null ? world.tables.effects : bound.get().writes).add(sent);
    }

    void breakConnection() {
        if (bound.get() != null) {
            bound.get().aborted = true;
        }
    }

    void doom(Throwable cause) {
        if (bound.get() != null) {
            bound.get().doom = cause;
        }
    }

    private Tables reach() {
        world.check(bound.get() == null || node.dead, "a second connection is taken while one is held");
        world.faults.strike(node, Faults.Point.BEFORE_STATEMENT);
        if (world.databaseDown) {
            throw new StoreException("The database is down", new ConnectException());
        }
        return world.tables;
    }

    private Tables reachLetters() {
        Tables tables = reach();
        if (world.deadLetterTableAway) {
            throw new StoreException("The table of dead letters is away", null);
        }
        return tables;
    }

    /** Runs work of the lane's other thread, which has no part in the lane's transaction. */
    void onAnotherConnection(Runnable work) {
        Tx own = bound.get();
        bound.set(null);
        try {
            world.faults.without(work);
        } finally {
            bound.set(own);
        }
    }

    @Override
    public Transaction begin() {
        reach();
        bound.set(new Tx());
        return bound.get();
    }

    @Override
    public Commit settle(Settlement settlement) {
        return commit(settlement, List.of());
    }

    private Commit commit(Settlement settlement, List<Sent> writes) {
        Tables tables = settlement.replaysDone().isEmpty()
                        && settlement.replaysSkipped().isEmpty()
                        && settlement.replaysTaken().isEmpty()
                ? reach()
                : reachLetters();
        if (world.setup.sabotage != Setup.Sabotage.FENCE && isFenced(tables, settlement)) {
            return Commit.FENCED;
        }
        if (repeats(settlement.messageIds())
                || settlement.messageIds().stream().anyMatch(tables.messageIds::contains)) {
            return Commit.FENCED;
        }
        boolean unknown =
                settlement.updated().stream().allMatch(row -> row.attempts().strikes() <= 4)
                        && world.faults.losesReply();
        if (!unknown || world.random.nextBoolean()) {
            tables.effects.addAll(writes);
            world.emit(writes);
            witness.settling(tables, settlement, writes);
            apply(tables, settlement);
            world.trace(() -> "commit " + writes + " " + settlement);
            world.transactions++;
            world.rowsWritten += settlement.inserted().size();
        }
        world.faults.strike(node, Faults.Point.AFTER_COMMIT);
        return unknown ? new Commit.Unknown(new ConnectException()) : Commit.DONE;
    }

    private static RowState stateOf(Tables tables, RowId id) {
        InboxRow row = tables.inbox(id.partition()).get(id.seq());
        return row == null ? null : row.state();
    }

    private static boolean isFenced(Tables tables, Settlement settlement) {
        boolean shared = settlement.fence().mode() == Fence.Mode.SHARE;
        for (Position position : settlement.positions()) {
            Row stored = tables.positions.get(position.partition());
            if (stored == null
                    || position.owner() == null
                    || !position.owner().equals(stored.position().owner())
                    || (shared
                            ? position.version() > stored.position().version()
                            : position.version() != stored.position().version() + 1)) {
                return true;
            }
        }
        if (settlement.fence().gone().stream().anyMatch(id -> stateOf(tables, id) != null)
                || (shared && settlement.deleted().stream().anyMatch(id -> stateOf(tables, id) != RowState.WAITING))) {
            return true;
        }
        List<Long> mustBeQueued = Stream.concat(
                        settlement.replaysTaken().stream(),
                        Stream.concat(settlement.replaysDone().stream(), settlement.replaysSkipped().stream())
                                .filter(done -> !done.taken())
                                .map(Settlement.ReplayDone::deadLetterId))
                .toList();
        return repeats(mustBeQueued)
                || mustBeQueued.stream()
                        .map(tables.letters::get)
                        .anyMatch(letter -> letter == null || letter.state() != Tables.LetterState.QUEUED);
    }

    private static boolean repeats(List<?> values) {
        return values.size() > 1 && Set.copyOf(values).size() < values.size();
    }

    /** An update leaves the record, the time of its arrival and its dead letter as they were. */
    private static InboxRow updated(InboxRow stored, InboxRow row) {
        return new InboxRow(
                stored.envelope(),
                stored.seq(),
                row.winnerSeq(),
                row.state(),
                stored.receivedAt(),
                row.dueAt(),
                row.attempts(),
                row.failure(),
                stored.deadLetterId());
    }

    private void apply(Tables tables, Settlement settlement) {
        List<Partition> fenced =
                settlement.positions().stream().map(Position::partition).toList();
        world.check(
                fenced.equals(fenced.stream().sorted().distinct().toList()), "positions are not in partition order");
        for (RowId id : settlement.deleted()) {
            world.check(fenced.contains(id.partition()), "a row is deleted without its fence");
            tables.inbox(id.partition()).remove(id.seq());
        }
        for (InboxRow row : settlement.inserted()) {
            world.check(fenced.contains(row.id().partition()), "a row is inserted without its fence");
            world.check(tables.inbox(row.id().partition()).put(row.seq(), row) == null, "a row is inserted twice");
        }
        for (InboxRow row : settlement.updated()) {
            world.check(fenced.contains(row.id().partition()), "a row is updated without its fence");
            world.check(
                    tables.inbox(row.id().partition())
                                    .computeIfPresent(row.seq(), (seq, stored) -> updated(stored, row))
                            != null,
                    "a missing row is updated");
        }
        settlement
                .replaysTaken()
                .forEach(id ->
                        tables.letters.computeIfPresent(id, (key, letter) -> letter.in(Tables.LetterState.TAKEN)));
        for (Settlement.ReplayDone done : settlement.replaysDone()) {
            tables.endReplay(done.deadLetterId());
            tables.letters.remove(done.deadLetterId());
        }
        settlement.replaysSkipped().forEach(skipped -> tables.endReplay(skipped.deadLetterId()));
        for (FailedKey row : settlement.failedKeys().deleted()) {
            world.check(fenced.contains(row.partition()), "a failed key is deleted without its fence");
            tables.failedKeys(row.partition()).remove(row.keyHash());
        }
        for (FailedKey row : settlement.failedKeys().replaced()) {
            world.check(fenced.contains(row.partition()), "a failed key is replaced without its fence");
            tables.failedKeys(row.partition()).put(row.keyHash(), row);
        }
        for (FailedKey row : settlement.failedKeys().inserted()) {
            world.check(fenced.contains(row.partition()), "a failed key is inserted without its fence");
            world.check(
                    tables.failedKeys(row.partition()).put(row.keyHash(), row) == null,
                    "a failed key is inserted twice");
        }
        tables.messageIds.addAll(settlement.messageIds());
        if (settlement.fence().mode() == Fence.Mode.SHARE) {
            world.check(
                    fenced.size() == 1
                            && !settlement.deleted().isEmpty()
                            && settlement.inserted().isEmpty()
                            && settlement.updated().isEmpty(),
                    "a settlement under a shared fence does more than end rows of one partition");
            return;
        }
        for (Position position : settlement.positions()) {
            tables.positions.compute(
                    position.partition(), (partition, row) -> new Row(position, row.token(), row.logs()));
        }
    }

    @Override
    public boolean isReachable() {
        world.check(bound.get() == null || node.dead, "the store is probed while a connection is held");
        return !world.databaseDown;
    }

    @Override
    public void scan(Partition partition, Consumer<InboxEntry> sink) {
        reach().inbox(partition).values().forEach(row -> sink.accept(row.entry()));
    }

    @Override
    public List<InboxRow> load(Collection<RowId> rows) {
        world.rowsLoaded += rows.size();
        Tables tables = reach();
        return rows.stream()
                .distinct()
                .map(id -> tables.inbox(id.partition()).get(id.seq()))
                .filter(Objects::nonNull)
                .toList();
    }

    @Override
    public List<InboxRow> failed(Partition partition, long afterSeq, int maxRows, long maxBytes) {
        return withWinners(
                reach().inbox(partition).values().stream()
                        .filter(row -> row.state() == RowState.FAILED && row.winnerSeq() > afterSeq)
                        .toList(),
                maxRows,
                maxBytes);
    }

    @Override
    public List<InboxRow> queuedReplays(Partition partition, int maxRows, long maxBytes) {
        return queued(partition, run -> true, maxRows, maxBytes);
    }

    @Override
    public Replays replays() {
        return new SimReplays(this::reachLetters, this);
    }

    List<InboxRow> queued(Partition partition, Predicate<ReplayRun> ofRun, int maxRows, long maxBytes) {
        Tables tables = reachLetters();
        long now = world.clock.millis();
        return withWinners(
                tables.letters(partition, Tables.LetterState.QUEUED)
                        .filter(letter -> ofRun.test(tables.runOf(letter.id())))
                        .map(letter -> new InboxRow(
                                letter.row().envelope(),
                                letter.row().seq(),
                                letter.row().winnerSeq(),
                                RowState.WAITING,
                                now,
                                now,
                                Attempts.NONE,
                                null,
                                letter.id()))
                        .toList(),
                maxRows,
                maxBytes);
    }

    /** The first winners within the limits, but at least one, each with the rows that it superseded. */
    private static List<InboxRow> withWinners(List<InboxRow> rows, int maxWinners, long maxBytes) {
        NavigableMap<Long, List<InboxRow>> groups =
                rows.stream().collect(Collectors.groupingBy(InboxRow::winnerSeq, TreeMap::new, Collectors.toList()));
        List<InboxRow> chosen = new ArrayList<>();
        int winners = 0;
        long bytes = 0;
        for (List<InboxRow> group : groups.values()) {
            if (group.stream().anyMatch(row -> row.seq() == row.winnerSeq())) {
                winners++;
                bytes += group.stream().mapToLong(row -> row.envelope().size()).sum();
                if (winners > 1 && (winners > maxWinners || bytes > maxBytes)) {
                    break;
                }
                chosen.addAll(group);
            }
        }
        chosen.sort(Comparator.comparingLong(InboxRow::seq));
        return chosen;
    }

    @Override
    public List<DeadLetter> moveToDeadLetters(
            List<InboxRow> rows, DeadLetterInterceptor interceptor, boolean holdKeys) {
        if (world.setup.sabotage != Setup.Sabotage.AWAITED_WRITE) {
            return move(rows, interceptor, holdKeys);
        }
        world.after(ofMillis(20), () -> {
            if (!node.dead) {
                rows.forEach(row -> store(world.tables, row, row, holdKeys));
            }
        });
        return rows.stream().map(row -> letter(0, row)).toList();
    }

    private List<DeadLetter> move(List<InboxRow> rows, DeadLetterInterceptor interceptor, boolean holdKeys) {
        Tables tables = reachLetters();
        Set<RowId> taken = new HashSet<>();
        List<InboxRow> present = rows.stream()
                .filter(row -> isThereAsFailed(tables, row) && taken.add(row.id()))
                .toList();
        Tx transaction = new Tx();
        List<InboxRow> changed;
        bound.set(transaction);
        try {
            changed = present.stream()
                    .map(row -> intercept(tables, row, interceptor))
                    .toList();
        } finally {
            bound.set(null);
        }
        tables.effects.addAll(transaction.writes);
        List<DeadLetter> moved = new ArrayList<>();
        for (int i = 0; i < present.size(); i++) {
            moved.add(store(tables, present.get(i), changed.get(i), holdKeys));
            witness.deadLettered(tables, present.get(i));
        }
        world.faults.strike(node, Faults.Point.AFTER_COMMIT);
        if (world.faults.losesReply()) {
            throw new StoreException("The reply to the commit was lost", null);
        }
        return moved;
    }

    /** A copy from before a message's first move does not match the row of its replay. */
    private static boolean isThereAsFailed(Tables tables, InboxRow row) {
        InboxRow stored = tables.inbox(row.id().partition()).get(row.seq());
        return stored != null
                && stored.state() == RowState.FAILED
                && (stored.deadLetterId() == 0) == (row.deadLetterId() == 0);
    }

    /** The row with the value, the headers and the failure that the interceptor gives it. */
    private static InboxRow intercept(Tables tables, InboxRow row, DeadLetterInterceptor interceptor) {
        long id = tables.letters.containsKey(row.deadLetterId()) ? row.deadLetterId() : 0;
        try {
            DeadLetter changed = interceptor.intercept(letter(id, row));
            Envelope content = changed.envelope();
            return new InboxRow(
                    row.envelope().withValue(content.value()).withHeaders(content.headers()),
                    row.seq(),
                    row.winnerSeq(),
                    row.state(),
                    row.receivedAt(),
                    row.dueAt(),
                    row.attempts(),
                    Objects.requireNonNull(changed.failure()),
                    id);
        } catch (Node.Death e) {
            throw e;
        } catch (Throwable e) {
            throw new StoreException("An interceptor threw on " + row.envelope(), e);
        }
    }

    private static DeadLetter store(Tables tables, InboxRow row, InboxRow intercepted, boolean holdKeys) {
        NavigableMap<Long, InboxRow> inbox = tables.inbox(row.id().partition());
        inbox.remove(row.seq());
        if (holdKeys && row.seq() == row.winnerSeq() && row.envelope().key() != null) {
            inbox.put(row.seq(), row.stub());
        }
        long id = tables.letters.containsKey(row.deadLetterId()) ? row.deadLetterId() : tables.nextLetterId++;
        tables.endReplay(id);
        tables.letters.put(id, new Tables.Letter(id, intercepted, Tables.LetterState.DEAD));
        return letter(id, intercepted);
    }

    static DeadLetter letter(long id, InboxRow row) {
        return new DeadLetter(
                id, World.HANDLER, World.GROUP, row.envelope(), row.attempts().failures(), row.failure());
    }

    @Override
    public void releaseHolds(Partition partition) {
        reach().inbox(partition).values().removeIf(row -> row.state() == RowState.HELD);
    }

    @Override
    public Set<MessageId> seen(Collection<MessageId> messageIds) {
        world.idsLookedUp += messageIds.size();
        return messageIds.stream().filter(reach().messageIds::contains).collect(Collectors.toSet());
    }

    @Override
    public void scanFailedKeys(Partition partition, LongConsumer sink) {
        reach().failedKeys(partition).keySet().forEach(sink::accept);
    }

    @Override
    public List<FailedKey> failedKeys(Partition partition, Collection<Long> keyHashes) {
        world.failedKeysLookedUp += keyHashes.size();
        return keyHashes.stream()
                .map(reach().failedKeys(partition)::get)
                .filter(Objects::nonNull)
                .toList();
    }

    @Override
    public Set<Long> includingOvertaken(Collection<Long> deadLetterIds) {
        return deadLetterIds.stream()
                .filter(reachLetters().includingOvertaken::contains)
                .collect(Collectors.toSet());
    }

    @Override
    public Row read(Partition partition) {
        return reach().positions.get(partition);
    }

    @Override
    public Row createIfAbsent(Row row) {
        return reach().positions.computeIfAbsent(row.position().partition(), partition -> row);
    }

    @Override
    public List<Row> readAll() {
        return List.copyOf(reach().positions.values());
    }

    @Override
    public void createTogether(List<Row> rows) {
        Tables tables = reach();
        if (rows.stream()
                .noneMatch(row -> tables.positions.containsKey(row.position().partition()))) {
            rows.forEach(row -> tables.positions.put(row.position().partition(), row));
        }
    }

    @Override
    public void overtakeAll(Partition partition) {
        reach().failedKeys(partition).clear();
    }

    @Override
    public void doubt(Partition partition, LogId log) {
        reach().positions.computeIfPresent(partition, (key, row) -> {
            LogHistory logs = row.logs();
            return new Row(
                    row.position(), row.token(), new LogHistory(logs.current(), logs.former(), log, logs.vanished()));
        });
    }

    @Override
    public void callOwners() {
        reach().revise();
    }

    @Override
    public boolean claim(Position claimed, LogHistory logs) {
        Tables tables = reach();
        Row row = tables.positions.get(claimed.partition());
        if (row == null || row.position().version() != claimed.version() - 1) {
            return false;
        }
        tables.positions.put(claimed.partition(), new Row(claimed, row.token(), logs));
        world.faults.strike(node, Faults.Point.AFTER_COMMIT);
        return true;
    }

    @Override
    public void release(Position position) {
        reach().positions.computeIfPresent(position.partition(), (partition, row) -> {
            Position stored = row.position();
            return !position.owner().equals(stored.owner())
                    ? row
                    : new Row(
                            new Position(
                                    partition,
                                    null,
                                    stored.version(),
                                    stored.offset(),
                                    stored.nextSeq(),
                                    stored.guard(),
                                    stored.crashes()),
                            row.token(),
                            row.logs());
        });
    }
}
