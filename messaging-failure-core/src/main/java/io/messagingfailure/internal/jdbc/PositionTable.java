package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.Columns.Type.BIGINT;
import static io.messagingfailure.internal.jdbc.Columns.Type.BOOLEAN;
import static io.messagingfailure.internal.jdbc.Columns.Type.INTEGER;
import static io.messagingfailure.internal.jdbc.Columns.Type.TEXT;

import io.messagingfailure.internal.port.GuardState;
import io.messagingfailure.internal.port.LogHistory;
import io.messagingfailure.internal.port.LogId;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Positions;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The position rows of one consumer group. */
record PositionTable(Database database, String group) implements Positions {

    static final Columns<Position> COLUMNS = new Columns<Position>()
            .with("owner", TEXT, Position::owner)
            .with("fence", BIGINT, Position::version)
            .with("next_offset", BIGINT, Position::offset)
            .with("next_seq", BIGINT, Position::nextSeq)
            .with("guard_mark", BIGINT, position -> position.guard().mark())
            .with("guard_streak", INTEGER, position -> position.guard().streak())
            .with("suspended_millis", BIGINT, position -> position.guard().heldMillis())
            .with("guard_released", BOOLEAN, position -> position.guard().released())
            .with(
                    "guard_balance",
                    BIGINT,
                    position -> position.guard().allowance().balance())
            .with(
                    "guard_debt",
                    INTEGER,
                    position -> position.guard().allowance().debt())
            .with(
                    "guard_spent",
                    INTEGER,
                    position -> position.guard().allowance().spent())
            .with(
                    "guard_keys_fail",
                    BOOLEAN,
                    position -> position.guard().allowance().keysFail())
            .with("crashes", INTEGER, Position::crashes);

    private static final Columns<Row> ROW =
            new Columns<Row>().with(COLUMNS, Row::position).with(LogColumns.COLUMNS, Row::logs);

    private static final String SELECT = "select topic, partition_no, token, " + ROW.names() + " from {position} ";

    private static final String INSERT = """
            insert into {position} (%s, partition_id, group_id, topic, partition_no, token)
            values (%s, ?, ?, ?, ?, ?)
            """.formatted(ROW.names(), ROW.placeholders());

    private static final String CLAIM =
            "update {position} set " + ROW.assignments() + " where partition_id = ? and fence = ?";

    static final String ADVANCE =
            "update {position} set " + COLUMNS.assignments() + " where partition_id = ? and owner = ? and fence = ?";

    /** The new values, and then the id, the owner and the version that the row must have. */
    static List<@Nullable Object> advanceArguments(PartitionIds ids, Position position) {
        return COLUMNS.values(position, ids.of(position.partition()), position.owner(), position.version() - 1);
    }

    @Override
    public @Nullable Row read(Partition partition) {
        List<Row> rows = SqlErrors.attempt("read the position of " + partition, () -> select(partition, ""));
        return rows.isEmpty() ? null : rows.get(0);
    }

    @Override
    public List<Row> readAll() {
        return SqlErrors.attempt(
                "read the positions",
                () -> database.sql().query(SELECT + "where group_id = ?", PositionTable::row, group));
    }

    @Override
    public Row createIfAbsent(Row row) {
        Partition partition = row.position().partition();
        Row existing = read(partition);
        if (existing != null) {
            return existing;
        }
        return SqlErrors.attempt("create the position of " + partition, () -> {
            database.insertIfAbsent(INSERT, insertArguments(row));
            return select(partition, "").get(0);
        });
    }

    @Override
    public void createTogether(List<Row> rows) {
        try {
            database.inTransaction(() -> rows.stream()
                    .mapToInt(row -> database.sql().update(INSERT, insertArguments(row)))
                    .sum());
        } catch (RuntimeException e) {
            if (!SqlErrors.isDuplicate(e)) {
                throw SqlErrors.explain("create the positions", e);
            }
        }
    }

    private @Nullable Object[] insertArguments(Row row) {
        Partition partition = row.position().partition();
        return ROW.values(row, id(partition), group, partition.topic(), partition.number(), row.token())
                .toArray();
    }

    @Override
    public boolean claim(Position claimed, LogHistory logs) {
        List<@Nullable Object> values = COLUMNS.values(claimed);
        values.addAll(LogColumns.COLUMNS.values(logs, id(claimed.partition()), claimed.version() - 1));
        return updateUnlessLocked("claim " + claimed.partition(), () -> {
            database.dialect().lockPosition(id(claimed.partition()));
            return database.sql().update(CLAIM, values.toArray());
        });
    }

    @Override
    public void overtakeAll(Partition partition) {
        SqlErrors.attempt(
                "mark the dead letters of " + partition + " as overtaken",
                () -> database.withoutWaiting(
                        () -> database.sql().update("delete from {failed_key} where partition_id = ?", id(partition))));
    }

    @Override
    public void doubt(Partition partition, LogId log) {
        SqlErrors.attempt(
                "mark the position of " + partition,
                () -> database.withoutWaiting(() -> database.sql()
                        .update(
                                "update {position} set doubted_log = ? where partition_id = ?",
                                LogColumns.text(log),
                                id(partition))));
    }

    @Override
    public void callOwners() {
        List<Long> handlers = SqlErrors.attempt(
                "read the handlers",
                () -> database.sql()
                        .query("select handler_id from {handler} where group_id = ?", row -> row.getLong(1), group));
        for (long handler : handlers) {
            updateUnlessLocked(
                    "call the owners", "update {handler} set revision = revision + 1 where handler_id = ?", handler);
        }
    }

    @Override
    public void release(Position position) {
        updateUnlessLocked(
                "release " + position.partition(),
                "update {position} set owner = null where partition_id = ? and owner = ?",
                id(position.partition()),
                position.owner());
    }

    /** Reads the rows of these positions, in the thread's transaction. If {@code locking}, it waits for their writers. */
    List<Position> stored(List<Position> positions, boolean locking) {
        return positions.stream()
                .flatMap(position -> select(position.partition(), locking ? " for update" : "").stream())
                .map(Row::position)
                .toList();
    }

    private boolean updateUnlessLocked(String action, String statement, @Nullable Object... arguments) {
        return updateUnlessLocked(action, () -> database.sql().update(statement, arguments));
    }

    private boolean updateUnlessLocked(String action, Supplier<Integer> update) {
        try {
            return updateOnAWritableConnection(update) == 1;
        } catch (RuntimeException e) {
            if (SqlErrors.isLockTimeout(e)) {
                return false;
            }
            throw SqlErrors.explain(action, e);
        }
    }

    /** A lane that has waited for a read-only database claims first, and finds the pool's connections from that time. */
    private int updateOnAWritableConnection(Supplier<Integer> update) {
        try {
            return database.withoutWaiting(update);
        } catch (RuntimeException e) {
            if (!SqlErrors.isReadOnly(e)) {
                throw e;
            }
            return database.withoutWaiting(update);
        }
    }

    private List<Row> select(Partition partition, String lock) {
        return database.sql().query(SELECT + "where partition_id = ?" + lock, PositionTable::row, id(partition));
    }

    private static Row row(ResultSet row) throws SQLException {
        return new Row(
                new Position(
                        new Partition(row.getString("topic"), row.getInt("partition_no")),
                        row.getString("owner"),
                        row.getLong("fence"),
                        row.getLong("next_offset"),
                        row.getLong("next_seq"),
                        guard(row),
                        row.getInt("crashes")),
                row.getString("token"),
                LogColumns.read(row));
    }

    private static GuardState guard(ResultSet row) throws SQLException {
        return new GuardState(
                row.getLong("guard_mark"),
                row.getInt("guard_streak"),
                row.getLong("suspended_millis"),
                row.getBoolean("guard_released"),
                new GuardState.Allowance(
                        row.getLong("guard_balance"),
                        row.getInt("guard_debt"),
                        row.getInt("guard_spent"),
                        row.getBoolean("guard_keys_fail")));
    }

    private long id(Partition partition) {
        return Hashes.partitionId(group, partition);
    }
}
