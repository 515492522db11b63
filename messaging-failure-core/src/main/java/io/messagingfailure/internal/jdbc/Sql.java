package io.messagingfailure.internal.jdbc;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.PreparedStatementSetter;

/**
 * Runs statements, in the thread's transaction if it has one. A statement names a table as {@code {inbox}}, which
 * becomes the name with its schema and prefix.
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
        void apply(PreparedStatement prepared) throws SQLException;
    }

    private final JdbcTemplate jdbc;
    private final String qualifiedPrefix;
    private final SetUp setUp;

    Sql(DataSource dataSource, String qualifiedPrefix) {
        this(new JdbcTemplate(dataSource), qualifiedPrefix, prepared -> {});
    }

    private Sql(JdbcTemplate jdbc, String qualifiedPrefix, SetUp setUp) {
        this.jdbc = jdbc;
        this.qualifiedPrefix = qualifiedPrefix;
        this.setUp = setUp;
    }

    /** The same, but it passes the statement of each update and query to {@code first}. */
    Sql with(SetUp first) {
        return new Sql(jdbc, qualifiedPrefix, first);
    }

    void execute(String statement) {
        jdbc.execute(expand(statement));
    }

    int update(String statement, @Nullable Object... arguments) {
        return jdbc.update(expand(statement), setter(arguments));
    }

    <T> List<T> query(String statement, Reader<T> reader, @Nullable Object... arguments) {
        return jdbc.query(expand(statement), setter(arguments), (row, number) -> reader.read(row));
    }

    List<Long> queryLongs(String statement, @Nullable Object... arguments) {
        return query(statement, row -> row.getLong(1), arguments);
    }

    /** Runs one JDBC batch. It returns no counts, because some drivers' settings hide them. */
    void batch(String statement, List<List<@Nullable Object>> rows) {
        withConnection(connection -> {
            try (PreparedStatement prepared = connection.prepareStatement(expand(statement))) {
                executeBatch(prepared, rows);
                return true;
            }
        });
    }

    /** Runs one JDBC batch of inserts, and returns the generated ids in the order of the rows. */
    List<Long> batchForIds(String statement, List<List<@Nullable Object>> rows) {
        return withConnection(connection -> {
            try (PreparedStatement prepared = connection.prepareStatement(expand(statement), new String[] {"id"})) {
                executeBatch(prepared, rows);
                List<Long> ids = new ArrayList<>();
                try (ResultSet keys = prepared.getGeneratedKeys()) {
                    while (keys.next()) {
                        ids.add(keys.getLong(1));
                    }
                }
                return ids;
            }
        });
    }

    <T> T withConnection(ConnectionCallback<T> callback) {
        return jdbc.execute(callback);
    }

    static String placeholders(int count) {
        return String.join(", ", Collections.nCopies(count, "?"));
    }

    private PreparedStatementSetter setter(@Nullable Object[] arguments) {
        return prepared -> {
            setUp.apply(prepared);
            bind(prepared, arguments);
        };
    }

    private String expand(String statement) {
        return statement.replace("{", qualifiedPrefix).replace("}", "");
    }

    private static void executeBatch(PreparedStatement prepared, List<List<@Nullable Object>> rows)
            throws SQLException {
        for (List<@Nullable Object> row : rows) {
            bind(prepared, row.toArray());
            prepared.addBatch();
        }
        prepared.executeBatch();
    }

    // Spring's own binding asks some servers for the type of each null, which costs a round trip.
    private static void bind(PreparedStatement prepared, @Nullable Object[] arguments) throws SQLException {
        for (int i = 0; i < arguments.length; i++) {
            prepared.setObject(i + 1, arguments[i]);
        }
    }
}
