package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.Position;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** PostgreSQL. */
record PostgresDialect(Sql sql, int poolIsolation) implements Dialect {

    private static final String ADVANCE = """
            with locked as (
                select n.*, set_config('idle_in_transaction_session_timeout', '%d', true)
                from unnest(%s) with ordinality as n(%s, place)
                join {position} p on p.partition_id = n.partition_id and p.owner = n.owner and p.fence = n.fence - 1
                order by n.place
                for update of p)
            update {position} p set %s from locked n where p.partition_id = n.partition_id
            """.formatted(
                    SHORT_IDLE.toMillis(),
                    "?::bigint[], " + PositionTable.COLUMNS.arrayParameters(),
                    "partition_id, " + PositionTable.COLUMNS.names(),
                    PositionTable.COLUMNS.assignmentsFrom("n"));

    /** Most batches are of one partition, and this costs a fraction of the general statement. */
    private static final String ADVANCE_ONE = """
            update {position} set %s where partition_id = ? and owner = ? and fence = ?
            and (select set_config('idle_in_transaction_session_timeout', '%d', true)) is not null
            """.formatted(PositionTable.COLUMNS.assignments(), SHORT_IDLE.toMillis());

    /**
     * A serializable update would mark the pages that it reads, and lanes would abort each other. An insert that finds its
     * row there marks nothing. A row that it does insert has no xmax, and is rolled back as fenced. The statements that
     * follow go by an index, so that they mark only their own rows.
     */
    private static final String ADVANCE_SERIALIZABLE = """
        insert into {position} as p (partition_id, %s, group_id, topic, partition_no, token)
        select n.*, '', '', 0, '' from unnest(?::bigint[], %s) as n
        where (select set_config('idle_in_transaction_session_timeout', '%d', true)
            || set_config('enable_seqscan', 'off', true) || set_config('enable_bitmapscan', 'off', true)) is not null
        on conflict (partition_id) do update set %s where p.owner = excluded.owner and p.fence = excluded.fence - 1
        returning xmax::text <> '0'
        """.formatted(
                    PositionTable.COLUMNS.names(),
                    PositionTable.COLUMNS.arrayParameters(),
                    SHORT_IDLE.toMillis(),
                    PositionTable.COLUMNS.assignmentsFrom("excluded"));

    static PostgresDialect of(Sql sql, Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet encoding = statement.executeQuery("show server_encoding")) {
            encoding.next();
            return new PostgresDialect(
                    sql.on(TextEncoding.ofPostgres(encoding.getString(1)), PostgresDialect::cancel),
                    connection.getTransactionIsolation());
        }
    }

    @Override
    public String scriptSuffix() {
        return "postgresql.sql";
    }

    @Override
    public @Nullable Runnable tryLockSchema(long id) {
        boolean locked = sql.query("select pg_try_advisory_xact_lock(?)", row -> row.getBoolean(1), id)
                .get(0);
        return locked ? () -> {} : null;
    }

    @Override
    public Bulk bulk() {
        return new ArrayBulk(sql);
    }

    /** It sets the isolation level too, for which Spring would take round trips. */
    @Override
    public Runnable limit(Duration idle, @Nullable Duration lockWait) {
        sql.execute("set transaction isolation level read committed; " + idleLimit(idle)
                + (lockWait == null ? "" : "; set local lock_timeout = " + lockWait.toMillis()));
        return () -> {};
    }

    /** The same round trip finds a read-only session, before the handler can take that for the fault of a message. */
    @Override
    public Runnable limitCall(Duration idle) {
        return sql.withConnection(connection -> {
            try (PreparedStatement statement =
                    connection.prepareStatement("show transaction_read_only; " + idleLimit(idle))) {
                statement.execute();
                ResultSet readOnly = statement.getResultSet();
                if (readOnly.next() && readOnly.getString(1).equals("on")) {
                    throw new SQLException("The session is read-only", "25006");
                }
                return () -> {};
            }
        });
    }

    private static String idleLimit(Duration idle) {
        return "set local idle_in_transaction_session_timeout = " + Math.min(idle.toMillis(), Integer.MAX_VALUE);
    }

    @Override
    public boolean advanceNeedsNoLimit() {
        return poolIsolation <= Connection.TRANSACTION_READ_COMMITTED;
    }

    private boolean isSerializable() {
        return poolIsolation == Connection.TRANSACTION_SERIALIZABLE;
    }

    @Override
    public void readInIndexOrder() {
        sql.execute("set local enable_sort = off");
    }

    /** The driver sends both statements in one round trip and one transaction. */
    @Override
    public <T> List<T> queryByIndex(String query, Sql.Reader<T> reader, @Nullable Object... arguments) {
        return sql.queryAfter("""
                select set_config(name, 'off', true)
                from unnest(array['enable_seqscan', 'enable_bitmapscan', 'enable_sort', 'jit']) as name
                """, query, reader, arguments);
    }

    @Override
    public void checkDeferredConstraints() {
        sql.execute("set constraints all immediate");
    }

    /** Needs no mark: after an error PostgreSQL refuses every statement, the store's next one included. */
    @Override
    public BooleanSupplier watch() {
        return () -> true;
    }

    @Override
    public boolean advance(String group, List<Position> positions) {
        if (positions.size() == 1 && !isSerializable()) {
            return sql.update(ADVANCE_ONE, PositionTable.advanceArguments(group, positions.get(0))) == 1;
        }
        List<Object> arguments = new ArrayList<>();
        arguments.add(positions.stream()
                .mapToLong(position -> Hashes.partitionId(group, position.partition()))
                .toArray());
        arguments.addAll(PositionTable.COLUMNS.arrays(positions));
        int advanced = isSerializable()
                ? Collections.frequency(
                        sql.query(ADVANCE_SERIALIZABLE, row -> row.getBoolean(1), arguments.toArray()), true)
                : sql.update(ADVANCE, arguments.toArray());
        return advanced == positions.size();
    }

    /** Saves a round trip. The rows are selected from the position's update, so a fenced one inserts none. */
    @Override
    public <T> boolean advanceAndInsert(
            String group, List<Position> positions, String table, Columns<T> columns, List<T> rows) {
        if (positions.size() > 1 || isSerializable()) {
            return Dialect.super.advanceAndInsert(group, positions, table, columns, rows);
        }
        List<@Nullable Object> arguments = new ArrayList<>();
        Collections.addAll(arguments, PositionTable.advanceArguments(group, positions.get(0)));
        String insertion = ArrayBulk.insertion(table, columns, rows, arguments);
        String statement = "with advanced as (" + ADVANCE_ONE + " returning 1) " + insertion + " from advanced";
        return sql.update(statement, arguments.toArray()) > 0;
    }

    /** It breaks first, since the request to cancel takes seconds to fail where the network is gone. */
    @Override
    public void abort(Connection physical) throws SQLException {
        physical.abort(Runnable::run);
        Connections.inBackground(() -> cancel(physical));
    }

    /** The server goes on with a statement, and keeps its locks, although its client has gone. */
    private static void cancel(Connection physical) {
        call(call(physical, "getQueryExecutor"), "sendQueryCancel");
    }

    private static @Nullable Object call(@Nullable Object target, String name) {
        Method method = target == null ? null : ClassUtils.getMethodIfAvailable(target.getClass(), name);
        return method == null ? null : ReflectionUtils.invokeMethod(method, target);
    }
}
