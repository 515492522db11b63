package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.Columns.Type.BIGINT;
import static io.messagingfailure.internal.jdbc.Columns.Type.INTEGER;
import static io.messagingfailure.internal.jdbc.Columns.Type.TEXT;
import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.port.Settlement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The dead letters of one consumer group, as a lane reads and writes them. Every method needs a transaction. */
final class DeadLetterTable {

    /** A dead letter with its place in its partition, and how many of its replays have failed. */
    record Entry(DeadLetter letter, long seq, long winnerSeq, int replays) {}

    /** What a dead letter said before its replay failed, and the action that asked for that replay. */
    record Earlier(long id, long partitionId, long actionId, int replays, int attempts, Failure failure) {}

    private static final Target BY_ID = Target.of("{dead_letter}", "id", BIGINT);
    private static final Target REPLAYS = Target.of("{replay}", "dead_letter_id", BIGINT);

    /** The function keeps the planner off the index of states: its statistics predate the replay, and say that none is queued. */
    private static final Target QUEUED = REPLAYS.and("trim(state) = 'QUEUED'");

    private static final Columns<Entry> OUTCOME = new Columns<Entry>()
            .with("winner_seq", BIGINT, Entry::winnerSeq)
            .with("replays", INTEGER, Entry::replays)
            .with("handler", TEXT, entry -> entry.letter().handler())
            .with("attempts", INTEGER, entry -> entry.letter().attempts())
            .with("kind_id", BIGINT, entry -> Hashes.kindId(entry.letter()))
            .with(RecordColumns.FAILURE, entry -> entry.letter().failure());

    private static final Columns<Entry> RETURNED =
            OUTCOME.with(RecordColumns.CONTENT, entry -> entry.letter().envelope());

    private static final Columns<Earlier> HISTORY = new Columns<Earlier>()
            .with("dead_letter_id", BIGINT, Earlier::id)
            .with("partition_id", BIGINT, Earlier::partitionId)
            .with("action_id", BIGINT, Earlier::actionId)
            .with("at", BIGINT, earlier -> earlier.failure().at().toEpochMilli())
            .with("action", TEXT, earlier -> "FAILED")
            .with("attempts", INTEGER, Earlier::attempts)
            .with("exception_type", TEXT, earlier -> earlier.failure().exceptionType())
            .with("exception_message", TEXT, earlier -> earlier.failure().message())
            .with("root_cause_type", TEXT, earlier -> earlier.failure().rootCauseType())
            .with("frame", TEXT, earlier -> earlier.failure().frame());

    private static final String EARLIER_COLUMNS = """
            id, partition_id, (select action_id from {replay} where dead_letter_id = id) as action_id, replays, attempts,
            failed_at, exception_type, exception_message, root_cause_type, frame, '' as stack_trace
            """;

    private final Database database;
    private final PartitionIds partitionIds;
    private final Columns<Entry> inserted;

    DeadLetterTable(Database database, PartitionIds partitionIds) {
        this.database = database;
        this.partitionIds = partitionIds;
        this.inserted = OUTCOME.with("seq", BIGINT, Entry::seq)
                .with(
                        "partition_id",
                        BIGINT,
                        entry -> partitionIds.of(Partition.of(entry.letter().envelope())))
                .with("group_id", TEXT, entry -> partitionIds.group())
                .with(RecordColumns.ENVELOPE, entry -> entry.letter().envelope());
    }

    /** Returns the new ids in the order of the entries. */
    List<Long> insert(List<Entry> entries) {
        List<Long> ids = new ArrayList<>();
        write(entries, chunk -> ids.addAll(database.bulk().insertForIds("{dead_letter}", inserted, chunk)));
        return ids;
    }

    /** Locks those of the dead letters that exist, and returns them by id. */
    Map<Long, Earlier> lock(List<Long> ids) {
        return database
                .bulk()
                .select(EARLIER_COLUMNS, BY_ID, sorted(ids), "order by id for update", DeadLetterTable::earlier)
                .stream()
                .collect(Collectors.toMap(Earlier::id, earlier -> earlier));
    }

    /** Gives dead letters the failures of their replays, keeps the earlier ones as history, and counts them in the audit rows. */
    void takeBack(List<Entry> entries, Collection<Earlier> earlier) {
        database.bulk().insert("{history}", HISTORY, List.copyOf(earlier));
        write(
                entries,
                chunk -> database.bulk().update(BY_ID, entry -> entry.letter().id(), RETURNED, chunk));
        database.bulk().delete(REPLAYS, sorted(earlier.stream().map(Earlier::id).toList()));
        Map<Long, String> causes = entries.stream()
                .map(Entry::letter)
                .collect(Collectors.toMap(
                        DeadLetter::id,
                        letter -> Tables.cause(
                                letter.failure().rootCauseType(),
                                letter.failure().frame())));
        earlier.stream()
                .collect(Collectors.groupingBy(Earlier::actionId, TreeMap::new, Collectors.toList()))
                .forEach((actionId, returned) -> database.sql()
                        .update(
                                "update {audit} set failed_again = failed_again + ?, failed_with = ? where id = ?",
                                returned.size(),
                                causes.get(returned.get(0).id()),
                                actionId));
    }

    private void write(List<Entry> entries, Consumer<List<Entry>> writer) {
        RecordChunks.write(
                database.dialect(),
                entries,
                entry -> entry.letter().envelope(),
                entry -> entry.letter().failure(),
                writer);
    }

    /** @param more SQL that continues the condition on the replays, or nothing */
    List<InboxRow> queued(Partition partition, String more, int maxRows, long maxBytes, long now) {
        Sql.Reader<InboxRow> reader = row -> new InboxRow(
                RecordColumns.envelope(row),
                row.getLong("seq"),
                row.getLong("winner_seq"),
                RowState.WAITING,
                now,
                now,
                Attempts.NONE,
                null,
                row.getLong("id"));
        String columns = "id, seq, winner_seq, " + RecordColumns.ENVELOPE.names();
        database.dialect().readInIndexOrder();
        List<Long> ids = new Winners(database.sql(), "{replay}", "state = 'QUEUED'" + more, "dead_letter_id")
                .choose(partitionIds.of(partition), Long.MIN_VALUE, maxRows, maxBytes);
        return database.bulk().select(columns, BY_ID, ids, "", reader).stream()
                .sorted(Comparator.comparingLong(InboxRow::seq))
                .toList();
    }

    /** Marks replays as taken, and tells whether all were still queued. */
    boolean take(List<Long> ids) {
        return database.bulk().assign(QUEUED, "state = 'TAKEN'", sorted(ids)) == ids.size();
    }

    /** Deletes dead letters whose replay ended well, and tells whether all that had to be queued still were. */
    boolean finish(List<Settlement.ReplayDone> replays) {
        boolean ended = end(replays);
        if (ended) {
            database.bulk().delete(BY_ID, ids(replays));
        }
        return ended;
    }

    /** Ends replays that are overtaken or withdrawn, counts them in the audit rows, and tells the same as {@link #finish}. */
    boolean skip(List<Settlement.ReplayDone> replays) {
        Map<Long, Long> byAction = actionsOf(ids(replays)).values().stream()
                .collect(Collectors.groupingBy(id -> id, TreeMap::new, Collectors.counting()));
        boolean ended = end(replays);
        if (ended) {
            byAction.forEach((actionId, count) -> database.sql().update("""
                    update {audit} set overtaken = overtaken + case when stopped is null then %1$s else 0 end,
                        cancelled = cancelled + case when stopped is null then 0 else %1$s end where id = ?
                    """.formatted(count), actionId));
        }
        return ended;
    }

    /** The action that asked for each of these replays. */
    Map<Long, Long> actionsOf(Collection<Long> ids) {
        return database
                .bulk()
                .select(
                        "dead_letter_id, action_id",
                        REPLAYS,
                        sorted(ids),
                        "",
                        row -> Map.entry(row.getLong(1), row.getLong(2)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private boolean end(List<Settlement.ReplayDone> replays) {
        List<Long> taken = new ArrayList<>();
        List<Long> queued = new ArrayList<>();
        replays.forEach(replay -> (replay.taken() ? taken : queued).add(replay.deadLetterId()));
        if (database.bulk().deleteExisting(QUEUED, sorted(queued)).size() != queued.size()) {
            return false;
        }
        database.bulk().delete(REPLAYS, sorted(taken));
        return true;
    }

    /** It needs no transaction. */
    Set<Long> includingOvertaken(Collection<Long> ids) {
        return Set.copyOf(database.bulk()
                .select("dead_letter_id", REPLAYS.and("include_overtaken"), sorted(ids), "", row -> row.getLong(1)));
    }

    private static List<Long> ids(List<Settlement.ReplayDone> replays) {
        return sorted(replays.stream().map(Settlement.ReplayDone::deadLetterId).toList());
    }

    private static List<Long> sorted(Collection<Long> ids) {
        return ids.stream().sorted().toList();
    }

    private static Earlier earlier(ResultSet row) throws SQLException {
        return new Earlier(
                row.getLong("id"),
                row.getLong("partition_id"),
                row.getLong("action_id"),
                row.getInt("replays"),
                row.getInt("attempts"),
                requireNonNull(RecordColumns.failure(row)));
    }
}
