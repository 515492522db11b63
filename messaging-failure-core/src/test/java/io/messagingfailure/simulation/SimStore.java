package io.messagingfailure.simulation;

import static java.time.Duration.ofMillis;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.DeadLetterInterceptor;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.FailedKey;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.LogHistory;
import io.messagingfailure.internal.port.LogId;
import io.messagingfailure.internal.port.MessageId;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.RowId;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.Store;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.port.Transaction;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One lane's connection to the simulated database. Every call is a point at which a fault can strike. */
final class SimStore implements Store, Positions {

    private final World world;
    private final Node node;
    private Tx current;

    SimStore(World world, Node node) {
        this.world = world;
        this.node = node;
    }

    private final class Tx implements Transaction {

        final List<Sent> writes = new ArrayList<>();
        Throwable doom;
        boolean aborted;

        @Override
        public Commit commit(Settlement settlement) {
            world.check(equals(current), "a transaction is committed after its end");
            current = null;
            if (aborted) {
                throw new StoreException("The connection was aborted", null);
            }
            return doom != null ? new Commit.Refused(doom, false) : SimStore.this.commit(settlement, writes);
        }

        @Override
        public boolean rollback() {
            boolean wasOpen = equals(current);
            current = null;
            return !wasOpen || !aborted;
        }

        @Override
        public void abort() {
            aborted = true;
        }
    }

    /** The handler's own write. */
    void write(Sent sent) {
        (current == null ? world.tables.effects : current.writes).add(sent);
    }

    void breakConnection() {
        if (current != null) {
            current.aborted = true;
        }
    }

    void doom(Throwable cause) {
        if (current != null) {
            current.doom = cause;
        }
    }

    private Tables reach() {
        world.check(current == null || node.dead, "a second connection is taken while one is held");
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
        Tx own = current;
        current = null;
        try {
            world.faults.without(work);
        } finally {
            current = own;
        }
    }

    @Override
    public Transaction begin() {
        reach();
        current = new Tx();
        return current;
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
        if (settlement.messageIds().stream().anyMatch(tables.messageIds::contains)) {
            return Commit.FENCED;
        }
        boolean unknown =
                settlement.updated().stream().allMatch(row -> row.attempts().strikes() <= 2)
                        && world.faults.losesReply();
        if (!unknown || world.random.nextBoolean()) {
            tables.effects.addAll(writes);
            noteReplays(tables, settlement, writes);
            apply(tables, settlement);
            world.trace(() -> "commit " + writes + " " + settlement);
            world.transactions++;
            world.rowsWritten += settlement.inserted().size();
        }
        world.faults.strike(node, Faults.Point.AFTER_COMMIT);
        return unknown ? new Commit.Unknown(new ConnectException()) : Commit.DONE;
    }

    private void noteReplays(Tables tables, Settlement settlement, List<Sent> writes) {
        for (Settlement.ReplayDone done : settlement.replaysDone()) {
            Sent sent = world.of(tables.letters.get(done.deadLetterId()).row().envelope());
            if (tables.includingOvertaken.contains(done.deadLetterId())) {
                tables.forced.add(sent);
            }
            if (!writes.contains(sent)
                    && sent.messageId != null
                    && tables.messageIds.contains(MessageId.of(sent.messageId))) {
                world.faults.struck.merge("replay of a duplicate", 1, Integer::sum);
            }
        }
        List<Sent> skipped = settlement.replaysSkipped().stream()
                .map(replay ->
                        world.of(tables.letters.get(replay.deadLetterId()).row().envelope()))
                .toList();
        for (Sent sent : skipped) {
            world.faults.struck.merge("overtaken replay", 1, Integer::sum);
            world.check(
                    Promise.isOvertaken(world, sent)
                            || skipped.stream().anyMatch(winner -> Promise.maySupersede(winner, sent)),
                    sent + " is skipped, but nothing has overtaken it");
        }
    }

    private static boolean isFenced(Tables tables, Settlement settlement) {
        for (Position position : settlement.positions()) {
            Position stored = tables.positions.get(position.partition()).position();
            if (!position.owner().equals(stored.owner()) || position.version() != stored.version() + 1) {
                return true;
            }
        }
        return Stream.concat(
                        settlement.replaysTaken().stream(),
                        Stream.concat(settlement.replaysDone().stream(), settlement.replaysSkipped().stream())
                                .filter(done -> !done.taken())
                                .map(Settlement.ReplayDone::deadLetterId))
                .map(tables.letters::get)
                .anyMatch(letter -> letter == null || letter.state() != Tables.LetterState.QUEUED);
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
            world.check(tables.inbox(row.id().partition()).replace(row.seq(), row) != null, "a missing row is updated");
        }
        settlement
                .replaysTaken()
                .forEach(id ->
                        tables.letters.computeIfPresent(id, (key, letter) -> letter.in(Tables.LetterState.TAKEN)));
        settlement.replaysDone().forEach(done -> tables.letters.remove(done.deadLetterId()));
        settlement
                .replaysSkipped()
                .forEach(skipped -> tables.letters.computeIfPresent(
                        skipped.deadLetterId(), (key, letter) -> letter.in(Tables.LetterState.DEAD)));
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
        for (Position position : settlement.positions()) {
            tables.positions.compute(
                    position.partition(), (partition, row) -> new Row(position, row.token(), row.logs()));
        }
    }

    @Override
    public boolean isReachable() {
        world.check(current == null || node.dead, "the store is probed while a connection is held");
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
                maxRows);
    }

    @Override
    public List<InboxRow> queuedReplays(Partition partition, int maxRows, long maxBytes) {
        Tables tables = reachLetters();
        long now = world.clock.millis();
        return withWinners(
                tables.letters.values().stream()
                        .filter(letter -> letter.state() == Tables.LetterState.QUEUED
                                && letter.row().id().partition().equals(partition))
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
                maxRows);
    }

    private static List<InboxRow> withWinners(List<InboxRow> rows, int maxWinners) {
        Set<Long> winners = rows.stream()
                .filter(row -> row.seq() == row.winnerSeq())
                .map(InboxRow::seq)
                .sorted()
                .limit(maxWinners)
                .collect(Collectors.toSet());
        return rows.stream().filter(row -> winners.contains(row.winnerSeq())).toList();
    }

    @Override
    public List<DeadLetter> moveToDeadLetters(
            List<InboxRow> rows, DeadLetterInterceptor interceptor, boolean holdKeys) {
        if (world.setup.sabotage != Setup.Sabotage.AWAITED_WRITE) {
            return move(rows, interceptor, holdKeys);
        }
        world.after(ofMillis(20), () -> {
            if (!node.dead) {
                rows.forEach(row -> store(world.tables, row, holdKeys));
            }
        });
        return rows.stream().map(row -> letter(0, row)).toList();
    }

    private List<DeadLetter> move(List<InboxRow> rows, DeadLetterInterceptor interceptor, boolean holdKeys) {
        Tables tables = reachLetters();
        List<InboxRow> present = new ArrayList<>();
        for (InboxRow row : rows) {
            InboxRow stored = tables.inbox(row.id().partition()).get(row.seq());
            if (stored != null && stored.state() == RowState.FAILED) {
                try {
                    interceptor.intercept(letter(row.deadLetterId(), row));
                } catch (RuntimeException e) {
                    throw new StoreException("An interceptor threw", e);
                }
                present.add(row);
            }
        }
        List<DeadLetter> moved =
                present.stream().map(row -> store(tables, row, holdKeys)).toList();
        present.stream()
                .filter(row -> row.seq() == row.winnerSeq())
                .forEach(row -> tables.blamed.add(world.of(row.envelope())));
        moved.forEach(letter -> world.everStored.add(Sent.idOf(letter.envelope())));
        world.faults.strike(node, Faults.Point.AFTER_COMMIT);
        if (world.faults.losesReply()) {
            throw new StoreException("The reply to the commit was lost", null);
        }
        return moved;
    }

    private static DeadLetter store(Tables tables, InboxRow row, boolean holdKeys) {
        NavigableMap<Long, InboxRow> inbox = tables.inbox(row.id().partition());
        inbox.remove(row.seq());
        if (holdKeys && row.seq() == row.winnerSeq() && row.envelope().key() != null) {
            inbox.put(row.seq(), row.stub());
        }
        long id = tables.letters.containsKey(row.deadLetterId()) ? row.deadLetterId() : tables.nextLetterId++;
        tables.letters.put(id, new Tables.Letter(id, row, Tables.LetterState.DEAD));
        return letter(id, row);
    }

    private static DeadLetter letter(long id, InboxRow row) {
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
        throw new UnsupportedOperationException("The simulated group starts at the earliest offset");
    }

    @Override
    public void overtakeAll(Partition partition) {
        reach().failedKeys(partition).clear();
    }

    @Override
    public void doubt(Partition partition, LogId log) {
        reach().positions.compute(partition, (key, row) -> {
            LogHistory logs = row.logs();
            return new Row(row.position(), row.token(), new LogHistory(logs.current(), logs.former(), log, false));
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
        if (row.position().version() != claimed.version() - 1) {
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
