package io.messagingfailure.internal.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Runs statements, in the thread's transaction if it has one. A statement names a table as {@code {inbox}}, which
 * becomes the name with its schema and prefix. One that gets no answer in time fails, and loses its connection.
 */
final class Sql {

    /** Makes a value of the current row. */
    @FunctionalInterface
    interface Reader<T> {
        T read(ResultSet row) throws SQLException;
    }

    /** Adjusts a statement before it runs. */
    @FunctionalInterface
    interface SetUp {
        SetUp NONE = prepared -> {};

        void apply(PreparedStatement prepared) throws SQLException;
    }

    /** Collects updates, to send them together. */
    @FunctionalInterface
    interface Collector {
        void add(String statement, @Nullable Object[] arguments, SetUp setUp);
    }

    /** @param cancel ends the statement of a connection that has been given up, where the server would go on with it */
    private record Server(TextEncoding encoding, Consumer<Connection> cancel) {}

    private final Connections connections;
    private final JdbcTemplate jdbc;
    private final String qualifiedPrefix;
    private final Server server;
    private final Duration limit;
    private final SetUp setUp;

    /** The connection for all statements, or null for the thread's. */
    private final @Nullable Connection fixed;

    private final @Nullable Collector collector;

    Sql(Connections connections, String qualifiedPrefix) {
        this.connections = connections;
        this.jdbc = new JdbcTemplate(connections.dataSource());
        this.qualifiedPrefix = qualifiedPrefix;
        this.server = new Server(TextEncoding.UNICODE, physical -> {});
        this.limit = connections.limits().answer();
        this.setUp = SetUp.NONE;
        this.fixed = null;
        this.collector = null;
    }

    private Sql(
            Sql original,
            Server server,
            Duration limit,
            SetUp setUp,
            @Nullable Connection fixed,
            @Nullable Collector collector) {
        this.collector = collector;
        this.connections = original.connections;
        this.jdbc = original.jdbc;
        this.qualifiedPrefix = original.qualifiedPrefix;
        this.server = server;
        this.limit = limit;
        this.setUp = setUp;
        this.fixed = fixed;
    }

    /** The same, but it passes the statement of each update and query to {@code first}. */
    Sql with(SetUp first) {
        return new Sql(this, server, limit, first, fixed, collector);
    }

    /** The same with another limit on the wait for an answer. Zero is none. */
    Sql within(Duration newLimit) {
        return new Sql(this, server, newLimit, setUp, fixed, collector);
    }

    /** The same for a {@link Server} that needs more care. */
    Sql on(TextEncoding encoding, Consumer<Connection> cancel) {
        return new Sql(this, new Server(encoding, cancel), limit, setUp, fixed, collector);
    }

    /** The same, but on this connection, whatever the thread's is. */
    Sql using(Connection connection) {
        return new Sql(this, server, limit, setUp, connection, collector);
    }

    /** The same, but {@link #update} gives its statement to {@code newCollector}, and counts no rows. */
    Sql collectedBy(Collector newCollector) {
        return new Sql(this, server, limit, setUp, fixed, newCollector);
    }

    Connections connections() {
        return connections;
    }

    TextEncoding encoding() {
        return server.encoding();
    }

    void execute(String statement) {
        withConnection(connection -> {
            try (Statement plain = connection.createStatement()) {
                return plain.execute(expand(statement));
            }
        });
    }

    int update(String statement, @Nullable Object... arguments) {
        if (collector != null) {
            collector.add(expand(statement), arguments, setUp);
            return 0;
        }
        return run(arguments, connection -> {
            try (PreparedStatement prepared = connection.prepareStatement(expand(statement))) {
                setUp.apply(prepared);
                bind(prepared, arguments);
                return prepared.executeUpdate();
            }
        });
    }

    /** Runs statements that are joined by semicolons, and reads none of their results. */
    void executePrepared(String statements, @Nullable Object... arguments) {
        run(arguments, connection -> {
            try (PreparedStatement prepared = connection.prepareStatement(expand(statements))) {
                setUp.apply(prepared);
                bind(prepared, arguments);
                return prepared.execute();
            }
        });
    }

    void endAutoCommit() {
        withConnection(connection -> {
            if (connection.getAutoCommit()) {
                connection.setAutoCommit(false);
            }
            return true;
        });
    }

    <T> List<T> query(String statement, Reader<T> reader, @Nullable Object... arguments) {
        return run(arguments, connection -> {
            try (PreparedStatement prepared = connection.prepareStatement(expand(statement))) {
                setUp.apply(prepared);
                bind(prepared, arguments);
                // MySQL's driver takes a query for one only if it knows its first word.
                prepared.execute();
                return readAll(prepared.getResultSet(), reader);
            }
        });
    }

    /** Sends {@code first} together with the query, for a driver that takes several statements. */
    <T> List<T> queryAfter(String first, String statement, Reader<T> reader, @Nullable Object... arguments) {
        return run(arguments, connection -> {
            try (PreparedStatement prepared = connection.prepareStatement(first + ";" + expand(statement))) {
                bind(prepared, arguments);
                prepared.execute();
                prepared.getMoreResults();
                return readAll(prepared.getResultSet(), reader);
            }
        });
    }

    List<Long> queryLongs(String statement, @Nullable Object... arguments) {
        return query(statement, row -> row.getLong(1), arguments);
    }

    /** Runs one JDBC batch. It returns no counts, because some drivers' settings hide them. */
    void batch(String statement, List<List<@Nullable Object>> rows) {
        Object[][] arguments = arrays(rows);
        run(arguments, connection -> {
            try (PreparedStatement prepared = connection.prepareStatement(expand(statement))) {
                executeBatch(prepared, arguments);
                return true;
            }
        });
    }

    /** Runs one JDBC batch of inserts, and returns the generated ids in the order of the rows. */
    List<Long> batchForIds(String statement, List<List<@Nullable Object>> rows) {
        Object[][] arguments = arrays(rows);
        return run(arguments, connection -> {
            try (PreparedStatement prepared = connection.prepareStatement(expand(statement), new String[] {"id"})) {
                executeBatch(prepared, arguments);
                return readAll(prepared.getGeneratedKeys(), key -> key.getLong(1));
            }
        });
    }

    <T> T withConnection(ConnectionCallback<T> callback) {
        return run(new Object[0], callback);
    }

    static String placeholders(int count) {
        return String.join(", ", Collections.nCopies(count, "?"));
    }

    private <T> T run(@Nullable Object[] arguments, ConnectionCallback<T> callback) {
        if (fixed == null && !TransactionSynchronizationManager.hasResource(connections.dataSource())) {
            connections.requireFound();
        }
        try {
            T result = fixed != null
                    ? runInTime(fixed, arguments, callback)
                    : jdbc.execute((Connection connection) -> runInTime(connection, arguments, callback));
            connections.answered();
            return result;
        } catch (SQLException e) {
            throw connections.failed(new UncategorizedSQLException("A statement of the store's", null, e));
        } catch (RuntimeException e) {
            throw connections.failed(e);
        }
    }

    @SuppressWarnings("try")
    private <T> T runInTime(Connection connection, @Nullable Object[] arguments, ConnectionCallback<T> callback)
            throws SQLException {
        Connection pooled = DataSourceUtils.getTargetConnection(connection);
        Connection physical = pooled.unwrap(Connection.class);
        NetworkTimeout timeout = new NetworkTimeout(pooled, limit);
        timeout.set();
        try (LargeWrite watched = LargeWrite.watch(physical, limit, arguments)) {
            return callback.doInConnection(connection);
        } catch (SQLException e) {
            if (SqlErrors.isNetworkTimeout(e)) {
                Connections.inBackground(() -> server.cancel().accept(physical));
            } else if (SqlErrors.isReadOnly(e)) {
                connections.dropReadOnly(physical);
            }
            throw e;
        } finally {
            timeout.lift();
        }
    }

    /** Puts in the names of the tables. A statement that runs for every call is expanded once, in advance. */
    String expand(String statement) {
        return statement.indexOf('{') < 0
                ? statement
                : statement.replace("{", qualifiedPrefix).replace("}", "");
    }

    private static <T> List<T> readAll(ResultSet rows, Reader<T> reader) throws SQLException {
        try (rows) {
            List<T> values = new ArrayList<>();
            while (rows.next()) {
                values.add(reader.read(rows));
            }
            return values;
        }
    }

    private static Object[][] arrays(List<List<@Nullable Object>> rows) {
        return rows.stream().map(List::toArray).toArray(Object[][]::new);
    }

    private void executeBatch(PreparedStatement prepared, Object[][] rows) throws SQLException {
        for (Object[] row : rows) {
            bind(prepared, row);
            prepared.addBatch();
        }
        prepared.executeBatch();
    }

    // Spring's own binding asks some servers for the type of each null, which costs a round trip.
    private void bind(PreparedStatement prepared, @Nullable Object[] arguments) throws SQLException {
        for (int i = 0; i < arguments.length; i++) {
            prepared.setObject(i + 1, server.encoding().fit(arguments[i]));
        }
    }
}
