package io.messagingfailure.internal.jdbc;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionDefinition;

/** What differs between the databases. Statements run in the thread's transaction. */
sealed interface Dialect permits PostgresDialect, MySqlDialect, H2Dialect {

    /** How long a transaction may sit idle when only the store's statements remain. */
    Duration SHORT_IDLE = Duration.ofSeconds(10);

    Duration BRIEF_LOCK_WAIT = Duration.ofSeconds(3);

    static Dialect detect(Sql sql) {
        return sql.withConnection(connection -> {
            DatabaseMetaData server = connection.getMetaData();
            String product = server.getDatabaseProductName();
            return switch (product) {
                case "PostgreSQL" -> PostgresDialect.of(sql, connection);
                case "H2" -> new H2Dialect(sql, connection.getTransactionIsolation());
                case "MariaDB", "MySQL" -> MySqlDialect.of(sql, connection);
                default ->
                    throw new StoreSetupException(
                            "The database " + product + " is not supported.",
                            "Give messaging-failure a DataSource for PostgreSQL, MariaDB, MySQL or H2.");
            };
        });
    }

    /** Runs statements as this server needs them. */
    Sql sql();

    /** How the names of its scripts end. */
    String scriptSuffix();

    /**
     * Takes a lock that lasts through DDL and ends with its session, and returns what gives it back before the
     * transaction ends. It does not wait: the answer is null if another session has the lock.
     */
    @Nullable
    Runnable tryLockSchema(long id);

    Bulk bulk();

    /** Checks and adjusts the server at start-up. */
    default void prepare(JdbcSettings settings) {}

    /** What to ask Spring for, so that the store's own transactions are read committed whatever the pool's default is. */
    default int ownIsolation() {
        return TransactionDefinition.ISOLATION_DEFAULT;
    }

    /** Limits the idle time and lock waits of a transaction of the store's where the server can, and returns what undoes that. */
    Runnable limit(Duration idle, @Nullable Duration lockWait);

    /**
     * Begins a handler's transaction, whose isolation and lock waits are the application's. It turns auto-commit off,
     * watches the transaction and, where it can, sees to it that a frozen process keeps no locks for longer than {@code idle}.
     *
     * @param on runs statements on the transaction's connection
     */
    default Session beginCall(Sql on, Duration idle) {
        on.endAutoCommit();
        return new Session(watch(on), () -> {});
    }

    /** Whether the server refuses writes on this connection. It is asked after a failed call, and may roll that back. */
    default boolean refusesWrites(Connection connection) {
        return false;
    }

    /** Whether the driver asks the server when auto-commit or the isolation level is set. */
    default boolean setsModesRemotely() {
        return false;
    }

    /** Whether a transaction that starts with a fence can do without {@link #limit}. */
    default boolean fenceNeedsNoLimit() {
        return false;
    }

    /** Has the transaction take its first rows from an index, even if the statistics say that all rows are few. */
    default void readInIndexOrder() {}

    /** Runs a query outside any transaction, by an index even if the statistics say that the table is small. */
    default <T> List<T> queryByIndex(String query, Sql.Reader<T> reader, @Nullable Object... arguments) {
        return sql().query(query, reader, arguments);
    }

    /** Checks now what the server would otherwise check only at the commit. */
    default void checkDeferredConstraints() {}

    /** Marks the start of the transaction, and returns a test, for one use, of whether it is still the same one. */
    BooleanSupplier watch(Sql on);

    FenceWriter fenceWriter(InboxTable inbox, PartitionIds partitionIds);

    /** Whether {@link FenceWriter#writeAndCommit} also undoes the settings of {@link #beginCall}. */
    default boolean commitRestoresSession() {
        return false;
    }

    /** Waits for the partition's settlements under either kind of fence, and keeps new ones out until the transaction ends. */
    default void lockPosition(long partitionId) {
        sql().queryLongs("select fence from {position} where partition_id = ? for update", partitionId);
    }

    /** A condition that a binary column contains the bytes of one parameter. */
    default String contains(String column) {
        return "position(? in " + column + ") > 0";
    }

    /** The most bytes in one statement, where a setting of the server limits that. */
    default long maxAllowedPacket() {
        return Long.MAX_VALUE;
    }

    /** Breaks the driver's own connection, from another thread. */
    default void abort(Connection physical) throws SQLException {
        physical.abort(Runnable::run);
    }
}
