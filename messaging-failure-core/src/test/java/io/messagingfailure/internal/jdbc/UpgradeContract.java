package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.StoreContract.DEFAULTS;
import static io.messagingfailure.internal.jdbc.StoreContract.open;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.messagingfailure.support.TestDatabase;
import io.messagingfailure.support.VersionOne;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** The base of the tests of upgrades: each runs on every database, which starts empty. */
@ParameterizedClass(name = "{0}")
@MethodSource("io.messagingfailure.support.TestDatabase#available")
@Timeout(60)
abstract class UpgradeContract {

    static final JdbcSettings NEVER = new JdbcSettings("messaging_", null, false, true);

    private static final Map<TestDatabase, List<String>> FRESH = new ConcurrentHashMap<>();

    @Parameter
    TestDatabase kind;

    VersionOne versionOne;
    TestDatabase.Fresh database;
    HikariDataSource pool;
    JdbcTemplate jdbc;

    @BeforeEach
    void createDatabase() {
        versionOne = new VersionOne(kind);
        database = kind.create();
        pool = database.pool(8);
        jdbc = new JdbcTemplate(pool);
    }

    @AfterEach
    void closePool() {
        pool.close();
    }

    String upgradeScript() {
        return "io/messagingfailure/jdbc/upgrade-1-to-2-" + versionOne.scriptSuffix();
    }

    String schemaScript() {
        return "io/messagingfailure/jdbc/schema-" + versionOne.scriptSuffix();
    }

    long count(String table) {
        return jdbc.queryForObject("select count(*) from " + table, Long.class);
    }

    void assertSameAsFreshTables() {
        List<String> fresh = FRESH.computeIfAbsent(kind, absent -> {
            try (HikariDataSource other = kind.create().pool(1)) {
                open(other, DEFAULTS);
                return shape(new JdbcTemplate(other));
            }
        });
        assertThat(shape(jdbc)).isNotEmpty().containsExactlyInAnyOrderElementsOf(fresh);
        assertThat(jdbc.queryForList("select version from messaging_schema", Long.class))
                .containsExactly(Schema.VERSION);
    }

    /** The rows of version 1 are all there, and its two held keys are the ones that nothing has overtaken. */
    void assertUpgraded() {
        assertSameAsFreshTables();
        assertThat(List.of("dead_letter", "inbox", "replay", "failed_key"))
                .map(table -> count("messaging_" + table))
                .containsExactly(6L, 10L, 4L, 2L);
    }

    /** Every column and index. It leaves out the order of the columns, and the outbox of version 1, which an upgrade keeps. */
    private List<String> shape(JdbcTemplate sql) {
        List<String> shape = new ArrayList<>();
        String schema = kind == TestDatabase.H2 || kind == TestDatabase.POSTGRESQL ? "current_schema" : "database()";
        sql.query("""
                select c.table_name, column_name, data_type, character_maximum_length, is_nullable, column_default,
                    collation_name
                from information_schema.columns c join information_schema.tables t on t.table_name = c.table_name
                where c.table_schema = %1$s and t.table_schema = %1$s and t.table_type = 'BASE TABLE'
                and lower(c.table_name) like 'messaging%%' and lower(c.table_name) <> 'messaging_outbox'
                """.formatted(schema), row -> {
            List<String> facts = new ArrayList<>();
            for (int column = 1; column <= 7; column++) {
                facts.add(row.getString(column));
            }
            shape.add(String.join(" ", facts));
        });
        List<String> tables = shape.stream()
                .map(column -> column.substring(0, column.indexOf(' ')))
                .distinct()
                .toList();
        shape.addAll(sql.execute((Connection connection) -> indexes(connection, tables)));
        return shape;
    }

    private static List<String> indexes(Connection connection, List<String> tables) throws SQLException {
        DatabaseMetaData server = connection.getMetaData();
        List<String> indexes = new ArrayList<>();
        for (String table : tables) {
            try (ResultSet row = server.getIndexInfo(connection.getCatalog(), null, table, false, true)) {
                while (row.next()) {
                    indexes.add(table + " index on " + row.getString("column_name") + " at "
                            + row.getInt("ordinal_position") + ", unique " + !row.getBoolean("non_unique"));
                }
            }
        }
        return indexes;
    }
}
