package io.messagingfailure.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionDefinition;

/**
 * MariaDB and MySQL. Only MariaDB can end a transaction that sits idle, and run a block of statements.
 *
 * @param lockingRead what precedes a locking read, so that it does not fail for a row that is newer than the snapshot
 */
record MySqlDialect(Sql sql, boolean mariaDb, String lockingRead) implements Dialect {

    static final String RELEASE_MARK = "release savepoint messaging_begin";
    private static final String SET_MARK = "savepoint messaging_begin";

    private static final String BEGIN_CALL = """
            begin not atomic
            set @messaging_idle = @@session.idle_transaction_timeout, @messaging_autocommit = @@session.autocommit;
            set session idle_transaction_timeout = %d, session autocommit = 0; %s; end""";

    private static final String RESTORE_IDLE = "set session idle_transaction_timeout = @messaging_idle";

    /** MariaDB's driver learns of auto-commit from the answer, and then has nothing to send. */
    static final String END_CALL = RESTORE_IDLE + ", session autocommit = @messaging_autocommit";

    private static final int NO_SUCH_SAVEPOINT = 1305;
    private static final long MAX_IDLE_SECONDS = Duration.ofDays(365).toSeconds();

    static MySqlDialect of(Sql sql, Connection connection) throws SQLException {
        boolean mariaDb = connection.getMetaData().getDatabaseProductVersion().contains("MariaDB");
        boolean checksSnapshots = !sql.using(connection)
                .query("show variables like 'innodb_snapshot_isolation'", row -> row.getString(1))
                .isEmpty();
        return new MySqlDialect(
                sql, mariaDb, checksSnapshots ? "set statement innodb_snapshot_isolation = 0 for " : "");
    }

    @Override
    public String scriptSuffix() {
        return "mysql.sql";
    }

    /** The names of locks are shared by all databases of the server. */
    @Override
    public @Nullable Runnable tryLockSchema(long id) {
        String name = "concat('messaging:', " + id + ", ':', crc32(coalesce(database(), '')))";
        boolean locked = sql.queryLongs("select get_lock(" + name + ", 0)").get(0) == 1;
        return locked ? () -> sql.execute("do release_lock(" + name + ")") : null;
    }

    @Override
    public Bulk bulk() {
        return new BatchBulk(sql);
    }

    /** The default level would lock the gaps between rows. */
    @Override
    public int ownIsolation() {
        return TransactionDefinition.ISOLATION_READ_COMMITTED;
    }

    @Override
    public Runnable limit(Duration idle, @Nullable Duration lockWait) {
        Map<String, Long> limits = new LinkedHashMap<>();
        if (mariaDb) {
            limits.put("idle_transaction_timeout", Math.min(idle.toSeconds(), MAX_IDLE_SECONDS));
        }
        if (lockWait != null) {
            long seconds = Math.max(1, lockWait.toSeconds());
            limits.put("innodb_lock_wait_timeout", seconds);
            limits.put("lock_wait_timeout", seconds);
        }
        set(limits, "@messaging_%1$s = @@session.%1$s, session %1$s = %2$s");
        return () -> set(limits, "session %1$s = @messaging_%1$s, @messaging_%1$s = null");
    }

    private void set(Map<String, Long> limits, String assignment) {
        if (!limits.isEmpty()) {
            sql.execute(limits.entrySet().stream()
                    .map(limit -> assignment.formatted(limit.getKey(), limit.getValue()))
                    .collect(Collectors.joining(", ", "set ", "")));
        }
    }

    @Override
    public Session beginCall(Sql on, Duration idle) {
        if (!mariaDb) {
            return Dialect.super.beginCall(on, idle);
        }
        on.withConnection(connection -> {
            boolean autoCommit = connection.getAutoCommit();
            try (Statement statement = connection.createStatement()) {
                statement.execute(BEGIN_CALL.formatted(Math.min(idle.toSeconds(), MAX_IDLE_SECONDS), SET_MARK));
            }
            if (autoCommit) {
                // The pool keeps its own account of the mode.
                connection.setAutoCommit(false);
            }
            return true;
        });
        return new Session(() -> releaseMark(on), () -> on.execute(RESTORE_IDLE));
    }

    @Override
    public boolean commitRestoresSession() {
        return true;
    }

    /** The variables would not tell, since some users may write to a read-only server. */
    @Override
    public boolean refusesWrites(Connection connection) {
        try {
            sql.using(connection).execute("delete from {position} where 1 = 0");
            return false;
        } catch (DataAccessException e) {
            return SqlErrors.isReadOnly(e);
        }
    }

    @Override
    public boolean setsModesRemotely() {
        return true;
    }

    @Override
    public BooleanSupplier watch(Sql on) {
        on.execute(SET_MARK);
        return () -> releaseMark(on);
    }

    private static boolean releaseMark(Sql on) {
        try {
            on.execute(RELEASE_MARK);
            return true;
        } catch (DataAccessException e) {
            if (isMarkGone(e)) {
                return false;
            }
            throw e;
        }
    }

    static boolean isMarkGone(RuntimeException failure) {
        return SqlErrors.code(failure) == NO_SUCH_SAVEPOINT;
    }

    @Override
    public FenceWriter fenceWriter(InboxTable inbox, PartitionIds partitionIds) {
        String check = sql.expand(lockingRead + "select fence " + StepwiseFence.OWNED + " lock in share mode");
        StepwiseFence stepwise = new StepwiseFence(
                sql,
                inbox,
                partitionIds,
                (owned, deleteRows) -> !sql.queryLongs(check, owned).isEmpty() && deleteRows.getAsBoolean());
        return mariaDb ? new MariaDbFence(stepwise, lockingRead) : stepwise;
    }

    @Override
    public long maxAllowedPacket() {
        return sql.queryLongs("select @@max_allowed_packet").get(0);
    }
}
