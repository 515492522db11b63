package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.Columns.Type.BIGINT;
import static io.messagingfailure.internal.jdbc.Columns.Type.BOOLEAN;
import static io.messagingfailure.internal.jdbc.Columns.Type.INTEGER;
import static io.messagingfailure.internal.jdbc.Columns.Type.TEXT;

import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.RowId;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.port.StoredTrace;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The inbox rows of one consumer group. Writes need a transaction. */
final class InboxTable {

    private static final int SCAN_PAGE = 5_000;

    private static final Columns<Attempts> ATTEMPTS = new Columns<Attempts>()
            .with("failures", INTEGER, Attempts::failures)
            .with("retries", INTEGER, Attempts::retries)
            .with("transient_retries", INTEGER, Attempts::transientRetries)
            .with("transient_millis", BIGINT, Attempts::transientMillis)
            .with("strikes", INTEGER, Attempts::strikes)
            .with("failed", BOOLEAN, Attempts::failed)
            .with("alone", BOOLEAN, Attempts::alone)
            .with("counted", BOOLEAN, Attempts::counted)
            .with("standing", TEXT, attempts -> attempts.standing().name());

    private static final Columns<InboxRow> PROGRESS = new Columns<InboxRow>()
            .with("winner_seq", BIGINT, InboxRow::winnerSeq)
            .with("state", TEXT, row -> row.state().name())
            .with("due_at", BIGINT, InboxRow::dueAt)
            .with(ATTEMPTS, InboxRow::attempts)
            .with("failure_code", TEXT, row -> row.failure() == null ? "" : new StoredTrace(row.failure()).code())
            .with(RecordColumns.FAILURE, InboxRow::failure);

    private static final Columns<InboxRow> ROW = PROGRESS.with("seq", BIGINT, InboxRow::seq)
            .with("received_at", BIGINT, InboxRow::receivedAt)
            .with("dead_letter_id", BIGINT, InboxRow::deadLetterId)
            .with(RecordColumns.ENVELOPE, InboxRow::envelope);

    private static final String SCAN = """
            select seq, winner_seq, key_hash, size, state, due_at, dead_letter_id, %s from {inbox}
            where partition_id = ? and seq > ? order by seq limit %d
            """.formatted(ATTEMPTS.names(), SCAN_PAGE);

    private final Database database;
    private final PartitionIds partitionIds;
    private final Columns<InboxRow> inserted;

    InboxTable(Database database, PartitionIds partitionIds, String handler) {
        this.database = database;
        this.partitionIds = partitionIds;
        this.inserted = ROW.with("partition_id", BIGINT, row -> partitionIds.of(Partition.of(row.envelope())))
                .with("group_id", TEXT, row -> partitionIds.group())
                .with("handler", TEXT, row -> handler);
    }

    Columns<InboxRow> insertedColumns() {
        return inserted;
    }

    void delete(List<RowId> ids) {
        seqsByPartition(ids).forEach((partition, seqs) -> database.bulk().delete(rowsOf(partition), seqs));
    }

    /** Deletes rows of one partition, and tells whether all were there as waiting. */
    boolean deleteWaiting(List<RowId> ids) {
        Target waiting = rowsOf(ids.get(0).partition()).and("state = 'WAITING'");
        List<Long> seqs = seqs(ids);
        return database.bulk().deleteExisting(waiting, seqs).size() == seqs.size();
    }

    boolean hasAny(List<RowId> ids) {
        return seqsByPartition(ids).entrySet().stream()
                .anyMatch(rows -> !database.bulk()
                        .select("seq", rowsOf(rows.getKey()), rows.getValue(), "", row -> row.getLong(1))
                        .isEmpty());
    }

    /** Waits for whoever is deleting these rows of one partition, and returns the states of those that stay. */
    List<RowState> lockStates(List<RowId> ids) {
        return database.bulk()
                .select(
                        "state",
                        rowsOf(ids.get(0).partition()),
                        seqs(ids),
                        "order by seq for update",
                        row -> RowState.valueOf(row.getString(1)));
    }

    void insert(List<InboxRow> rows) {
        write(rows, chunk -> database.bulk().insert("{inbox}", inserted, chunk));
    }

    void update(Bulk bulk, List<InboxRow> rows) {
        byPartition(rows, InboxRow::id).forEach((partition, ofPartition) -> {
            write(ofPartition, chunk -> bulk.update(rowsOf(partition), InboxRow::seq, PROGRESS, chunk));
        });
    }

    private void write(List<InboxRow> rows, Consumer<List<InboxRow>> writer) {
        RecordChunks.write(database.dialect(), rows, InboxRow::envelope, InboxRow::failure, writer);
    }

    /**
     * Deletes those of the rows that are still there as failed, and returns them. A copy from before a message's first
     * move does not match the row of its replay.
     */
    List<InboxRow> takeFailed(List<InboxRow> rows) {
        Set<RowId> taken = new HashSet<>();
        byPartition(rows, InboxRow::id).forEach((partition, ofPartition) -> {
            for (boolean replays : new boolean[] {false, true}) {
                Target failed =
                        rowsOf(partition).and("state = 'FAILED' and dead_letter_id " + (replays ? "<> 0" : "= 0"));
                List<Long> seqs = ofPartition.stream()
                        .filter(row -> (row.deadLetterId() != 0) == replays)
                        .map(InboxRow::seq)
                        .sorted()
                        .toList();
                database.bulk().deleteExisting(failed, seqs).forEach(seq -> taken.add(new RowId(partition, seq)));
            }
        });
        return rows.stream().filter(row -> taken.remove(row.id())).toList();
    }

    /** Returns how many stubs there were. */
    int deleteHeld(Partition partition) {
        List<Long> seqs = database.sql()
                .queryLongs(
                        "select seq from {inbox} where partition_id = ? and state = 'HELD' order by seq",
                        partitionIds.of(partition));
        database.bulk().delete(rowsOf(partition).and("state = 'HELD'"), seqs);
        return seqs.size();
    }

    /** The next entries in sequence order; none at the end. */
    List<InboxEntry> entriesAfter(Partition partition, long seq) {
        return database.sql().query(SCAN, InboxTable::entry, partitionIds.of(partition), seq);
    }

    List<InboxRow> load(Collection<RowId> rows) {
        List<InboxRow> found = new ArrayList<>();
        byPartition(rows, id -> id).forEach((partition, ids) -> {
            found.addAll(database.bulk().select(ROW.names(), rowsOf(partition), seqs(ids), "", InboxTable::row));
        });
        return found;
    }

    List<InboxRow> failed(Partition partition, long afterSeq, int maxRows, long maxBytes) {
        List<Long> seqs = new Winners(database.sql(), "{inbox}", "state = 'FAILED'", "seq")
                .choose(partitionIds.of(partition), afterSeq, maxRows, maxBytes);
        Target failed = rowsOf(partition).and("state = 'FAILED'");
        return database.bulk().select(ROW.names(), failed, seqs, "", InboxTable::row).stream()
                .sorted(Comparator.comparingLong(InboxRow::seq))
                .toList();
    }

    Target rowsOf(Partition partition) {
        return Target.of("{inbox}", "seq", BIGINT).and("partition_id = ?", partitionIds.of(partition));
    }

    private static <T> Map<Partition, List<T>> byPartition(Collection<T> rows, Function<T, RowId> id) {
        return rows.stream()
                .collect(Collectors.groupingBy(row -> id.apply(row).partition(), TreeMap::new, Collectors.toList()));
    }

    /** In the order in which rows are locked. */
    static Map<Partition, List<Long>> seqsByPartition(List<RowId> ids) {
        if (ids.isEmpty()) {
            return Map.of();
        }
        Map<Partition, List<Long>> seqs = new TreeMap<>();
        byPartition(ids, id -> id).forEach((partition, ofPartition) -> seqs.put(partition, seqs(ofPartition)));
        return seqs;
    }

    static List<Long> seqs(List<RowId> ids) {
        return ids.stream().map(RowId::seq).sorted().distinct().toList();
    }

    private static InboxEntry entry(ResultSet row) throws SQLException {
        return new InboxEntry(
                row.getLong("seq"),
                row.getLong("winner_seq"),
                row.getObject("key_hash", Long.class),
                row.getInt("size"),
                RowState.valueOf(row.getString("state")),
                row.getLong("due_at"),
                attempts(row),
                row.getLong("dead_letter_id") != 0);
    }

    private static InboxRow row(ResultSet row) throws SQLException {
        return new InboxRow(
                RecordColumns.envelope(row),
                row.getLong("seq"),
                row.getLong("winner_seq"),
                RowState.valueOf(row.getString("state")),
                row.getLong("received_at"),
                row.getLong("due_at"),
                attempts(row),
                RecordColumns.failure(row),
                row.getLong("dead_letter_id"));
    }

    private static Attempts attempts(ResultSet row) throws SQLException {
        return new Attempts(
                row.getInt("failures"),
                row.getInt("retries"),
                row.getInt("transient_retries"),
                row.getLong("transient_millis"),
                row.getInt("strikes"),
                row.getBoolean("failed"),
                row.getBoolean("alone"),
                row.getBoolean("counted"),
                Attempts.Standing.valueOf(row.getString("standing")));
    }
}
