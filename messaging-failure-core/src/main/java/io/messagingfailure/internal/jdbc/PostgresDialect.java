package io.messagingfailure.internal.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** PostgreSQL. */
record PostgresDialect(Sql sql, int poolIsolation, PostgresSessions sessions) implements Dialect {

    static PostgresDialect of(Sql sql, Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet encoding = statement.executeQuery("show server_encoding")) {
            encoding.next();
            Sql careful = sql.on(TextEncoding.ofPostgres(encoding.getString(1)), PostgresDriver::cancel);
            return new PostgresDialect(careful, connection.getTransactionIsolation(), new PostgresSessions(careful));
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

    /** It costs no round trip on a session that others would end. */
    @Override
    public Session beginCall(Sql on, Duration idle) {
        on.endAutoCommit();
        boolean covered = sessions.isCovered(on);
        if (!covered) {
            on.execute(idleLimit(idle));
        }
        return Session.restoredBy(sessions.callBegins(on, idle, covered));
    }

    /** A failed transaction answers no question, so the rollback travels with it. */
    @Override
    public boolean refusesWrites(Connection connection) {
        return sql.using(connection).withConnection(used -> {
            if (PostgresDriver.isIdle(used)) {
                return false;
            }
            try (PreparedStatement statement =
                    used.prepareStatement("rollback; select current_setting('transaction_read_only')::boolean")) {
                statement.execute();
                statement.getMoreResults();
                ResultSet answer = statement.getResultSet();
                boolean readOnly = answer.next() && answer.getBoolean(1);
                if (readOnly) {
                    sql.connections().dropReadOnly(used.unwrap(Connection.class));
                }
                return readOnly;
            }
        });
    }

    private static String idleLimit(Duration idle) {
        return "set local idle_in_transaction_session_timeout = " + Math.min(idle.toMillis(), Integer.MAX_VALUE);
    }

    @Override
    public boolean fenceNeedsNoLimit() {
        return poolIsolation <= Connection.TRANSACTION_READ_COMMITTED;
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
    public BooleanSupplier watch(Sql on) {
        return () -> true;
    }

    @Override
    public FenceWriter fenceWriter(InboxTable inbox, PartitionIds partitionIds) {
        return new PostgresFence(sql, inbox, partitionIds, poolIsolation == Connection.TRANSACTION_SERIALIZABLE);
    }

    @Override
    public void lockPosition(long partitionId) {
        sql.executePrepared(
                "select pg_advisory_xact_lock(?); select from {position} where partition_id = ? for update",
                partitionId,
                partitionId);
    }

    /** It breaks first, since the request to cancel takes seconds to fail where the network is gone. */
    @Override
    public void abort(Connection physical) throws SQLException {
        physical.abort(Runnable::run);
        Connections.inBackground(() -> PostgresDriver.cancel(physical));
    }
}
