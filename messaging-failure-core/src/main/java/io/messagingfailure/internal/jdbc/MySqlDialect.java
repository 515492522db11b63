package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.Position;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionDefinition;

/** MariaDB and MySQL. Only MariaDB can end a transaction that sits idle. */
record MySqlDialect(Sql sql, boolean mariaDb) implements Dialect {

    private static final int NO_SUCH_SAVEPOINT = 1305;
    private static final long MAX_IDLE_SECONDS = Duration.ofDays(365).toSeconds();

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

    /** The variables would not tell, since some users may write to a read-only server. */
    @Override
    public boolean refusesWrites() {
        try {
            sql.execute("delete from {position} where 1 = 0");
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
    public BooleanSupplier watch() {
        sql.execute("savepoint messaging_begin");
        return () -> {
            try {
                sql.execute("release savepoint messaging_begin");
                return true;
            } catch (DataAccessException e) {
                if (SqlErrors.code(e) == NO_SUCH_SAVEPOINT) {
                    return false;
                }
                throw e;
            }
        };
    }

    @Override
    public boolean advance(String group, List<Position> positions) {
        if (mariaDb) {
            sql.execute("set session idle_transaction_timeout = " + SHORT_IDLE.toSeconds());
        }
        return PositionTable.advanceEach(sql, group, positions);
    }

    @Override
    public long maxAllowedPacket() {
        return sql.queryLongs("select @@max_allowed_packet").get(0);
    }
}
