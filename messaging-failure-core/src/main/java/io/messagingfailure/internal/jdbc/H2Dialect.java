package io.messagingfailure.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionDefinition;

/** H2. It cannot end a transaction that sits idle. */
record H2Dialect(Sql sql, int poolIsolation) implements Dialect {

    private static final Pattern IN_MEMORY_PATH = Pattern.compile("|(memFS|memLZF|nioMemFS|nioMemLZF):.*");

    @Override
    public String scriptSuffix() {
        return "h2.sql";
    }

    /** H2 has no named locks, so a row names the session, in a table that goes when the database closes. */
    @Override
    public @Nullable Runnable tryLockSchema(long id) {
        sql.execute("create global temporary table if not exists {lock} (id bigint primary key, holder integer)");
        sql.update("delete from {lock} where holder not in (select session_id from information_schema.sessions)");
        try {
            sql.update("insert into {lock} (id, holder) values (?, session_id())", id);
        } catch (DataAccessException e) {
            if (SqlErrors.isDuplicate(e)) {
                return null;
            }
            throw e;
        }
        // The transaction may be rolled back, and DDL has committed the row.
        return () -> sql.execute("delete from {lock} where holder = session_id(); commit");
    }

    /** H2 would compare the bytes as text. */
    @Override
    public String contains(String column) {
        return "locate(rawtohex(cast(? as varbinary)), rawtohex(" + column + ")) > 0";
    }

    @Override
    public Bulk bulk() {
        return new BatchBulk(sql);
    }

    /**
     * A file counts as memory. After a kill H2 sometimes opens it in an earlier state, however long ago the last commit
     * was written. Only never reusing space avoids that, and then the file grows with every commit.
     */
    @Override
    public void prepare(JdbcSettings settings) {
        String path = sql.query("select coalesce(database_path(), '')", row -> row.getString(1))
                .get(0);
        boolean inMemory = IN_MEMORY_PATH.matcher(path).matches();
        if (!settings.allowInMemory()) {
            throw new StoreSetupException(
                    inMemory
                            ? "The H2 database is in memory, so the inbox and the dead letters would be lost at shutdown."
                            : "H2 can lose commits in its file when the process is killed, dead letters and the"
                                    + " handlers' writes among them.",
                    "Use PostgreSQL, MariaDB or MySQL. In tests, or to accept that loss, set"
                            + " messaging.jdbc.allow-in-memory=true.");
        }
        if (!inMemory) {
            writeAtOnce();
        }
    }

    /** It makes a loss rare where it would be usual. Only an administrator may ask for it. */
    private void writeAtOnce() {
        try {
            sql.execute("set write_delay 0");
        } catch (DataAccessException e) {
            if (!SqlErrors.isDenied(e)) {
                throw e;
            }
        }
    }

    @Override
    public int ownIsolation() {
        return poolIsolation > Connection.TRANSACTION_READ_COMMITTED
                ? TransactionDefinition.ISOLATION_READ_COMMITTED
                : TransactionDefinition.ISOLATION_DEFAULT;
    }

    @Override
    public Runnable limit(Duration idle, @Nullable Duration lockWait) {
        if (lockWait == null) {
            return () -> {};
        }
        long before = sql.queryLongs("select lock_timeout()").get(0);
        sql.execute("set lock_timeout " + lockWait.toMillis());
        return () -> sql.execute("set lock_timeout " + before);
    }

    @Override
    public BooleanSupplier watch(Sql on) {
        UUID marker = UUID.randomUUID();
        on.update("insert into {marker} (id) values (?)", marker);
        return () -> on.update("delete from {marker} where id = ?", marker) == 1;
    }

    /** H2 has no shared locks. A claim waits for the deleted rows instead, so they go before the owner is read. */
    @Override
    public FenceWriter fenceWriter(InboxTable inbox, PartitionIds partitionIds) {
        return new StepwiseFence(
                sql,
                inbox,
                partitionIds,
                (owned, deleteRows) -> deleteRows.getAsBoolean()
                        && !sql.queryLongs("select fence " + StepwiseFence.OWNED, owned)
                                .isEmpty());
    }

    /** A call with an older snapshot does not see the claim, and is stopped only by rows whose values have changed. */
    @Override
    public void lockPosition(long partitionId) {
        Dialect.super.lockPosition(partitionId);
        String waiting = " where partition_id = ? and state = 'WAITING'";
        if (poolIsolation > Connection.TRANSACTION_READ_COMMITTED) {
            sql.update("update {inbox} set due_at = due_at - 1" + waiting, partitionId);
        } else {
            sql.queryLongs("select seq from {inbox}" + waiting + " for update", partitionId);
        }
    }

    /** H2 ignores {@link Connection#abort}; closing cancels the running statement and rolls back. */
    @Override
    public void abort(Connection physical) throws SQLException {
        physical.close();
    }
}
