package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.Position;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** PostgreSQL. */
record PostgresDialect(Sql sql) implements Dialect {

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

    @Override
    public Runnable limit(Duration idle, @Nullable Duration lockWait) {
        sql.execute("set local idle_in_transaction_session_timeout = " + Math.min(idle.toMillis(), Integer.MAX_VALUE)
                + (lockWait == null ? "" : "; set local lock_timeout = " + lockWait.toMillis()));
        return () -> {};
    }

    @Override
    public boolean advanceLimitsIdleTime() {
        return true;
    }

    @Override
    public void readInIndexOrder() {
        sql.execute("set local enable_sort = off");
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
        if (positions.size() == 1) {
            return sql.update(ADVANCE_ONE, PositionTable.advanceArguments(group, positions.get(0))) == 1;
        }
        List<Object> arguments = new ArrayList<>();
        arguments.add(positions.stream()
                .mapToLong(position -> Hashes.partitionId(group, position.partition()))
                .toArray());
        arguments.addAll(PositionTable.COLUMNS.arrays(positions));
        return sql.update(ADVANCE, arguments.toArray()) == positions.size();
    }

    /** Saves a round trip. The rows are selected from the position's update, so a fenced one inserts none. */
    @Override
    public <T> boolean advanceAndInsert(
            String group, List<Position> positions, String table, Columns<T> columns, List<T> rows) {
        if (positions.size() > 1) {
            return Dialect.super.advanceAndInsert(group, positions, table, columns, rows);
        }
        List<@Nullable Object> arguments = new ArrayList<>();
        Collections.addAll(arguments, PositionTable.advanceArguments(group, positions.get(0)));
        String insertion = ArrayBulk.insertion(table, columns, rows, arguments);
        String statement = "with advanced as (" + ADVANCE_ONE + " returning 1) " + insertion + " from advanced";
        return sql.update(statement, arguments.toArray()) > 0;
    }

    /** Cancels first, because the server keeps the locks of a running statement although its client has gone. */
    @Override
    public void abort(Connection physical) throws SQLException {
        try {
            Method cancel = ClassUtils.getMethodIfAvailable(physical.getClass(), "cancelQuery");
            if (cancel != null) {
                ReflectionUtils.invokeMethod(cancel, physical);
            }
        } finally {
            physical.abort(Runnable::run);
        }
    }
}
