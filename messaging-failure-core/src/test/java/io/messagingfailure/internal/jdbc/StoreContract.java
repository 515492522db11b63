package io.messagingfailure.internal.jdbc;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.messagingfailure.engine.control.Overview;
import io.messagingfailure.internal.jdbc.operator.JdbcHandlerStore;
import io.messagingfailure.internal.port.Store;
import io.messagingfailure.support.TestDatabase;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The base of tests that need SQL or Spring's transactions: each runs on every database, with fresh tables and a pool of one. */
@ParameterizedClass(name = "{0}")
@MethodSource("io.messagingfailure.support.TestDatabase#available")
@Timeout(60)
abstract class StoreContract extends StoreFixture {

    static final JdbcSettings DEFAULTS = new JdbcSettings("messaging_", null, true, true);

    @Parameter
    TestDatabase kind;

    TestDatabase.Fresh database;
    HikariDataSource pool;
    JdbcStorage storage;

    /** Joins the store's transaction, as a handler does. */
    JdbcTemplate handlerSql;

    /** Has connections of its own, as an operator or another instance does. */
    JdbcTemplate outside;

    ExecutorService threads = Executors.newCachedThreadPool();

    @BeforeEach
    void openStore() {
        database = kind.create();
        pool = database.pool(1);
        handlerSql = new JdbcTemplate(pool);
        outside = new JdbcTemplate(database.dataSource());
        outside.execute("create table applied (id integer primary key, n integer)");
        use(open(pool, DEFAULTS));
        positions.createIfAbsent(firstRow(ORDERS));
        claim(positions, ORDERS, "me");
    }

    @AfterEach
    void nothingStaysBoundOrBorrowed() {
        threads.shutdownNow();
        closeUnused(pool);
    }

    static void closeUnused(HikariDataSource pool) {
        try (HikariDataSource closing = pool) {
            assertThat(TransactionSynchronizationManager.getResourceMap()).isEmpty();
            assertThat(TransactionSynchronizationManager.isSynchronizationActive())
                    .isFalse();
            assertThat(closing.getHikariPoolMXBean().getActiveConnections()).isZero();
        }
    }

    void use(JdbcStorage newStorage) {
        storage = newStorage;
        store = storeOf(storage, "shop");
        positions = storage.positions("shop");
    }

    JdbcStorage otherInstance() {
        return open(database.dataSource(), DEFAULTS);
    }

    static JdbcStorage open(DataSource dataSource, JdbcSettings settings) {
        return JdbcStorage.open(dataSource, new DataSourceTransactionManager(dataSource), settings, CLOCK);
    }

    static Store storeOf(JdbcStorage storage, String group) {
        return storage.store(group, "importer", ofMinutes(1), ofHours(1));
    }

    static Overview overview(JdbcStorage storage) {
        return new JdbcHandlerStore(storage::tables, List::of, "console", List.of("*"), CLOCK).overview();
    }

    void queueAll() {
        queue(outside, "1 = 1");
    }

    /** Makes the dead letters that meet the condition the only ones that are being replayed. */
    static void queue(JdbcTemplate jdbc, String condition) {
        jdbc.update("delete from messaging_replay");
        jdbc.update("""
                insert into messaging_replay (dead_letter_id, partition_id, seq, winner_seq, action_id, size, state)
                select id, partition_id, seq, winner_seq, 0, size, 'QUEUED' from messaging_dead_letter where %s
                """.formatted(condition));
    }

    long count(String table) {
        return outside.queryForObject("select count(*) from " + table, Long.class);
    }

    void apply(int id) {
        handlerSql.update("insert into applied (id, n) values (?, 0)", id);
    }

    boolean isMySqlFamily() {
        return kind == TestDatabase.MARIADB || kind == TestDatabase.MYSQL_DRIVER;
    }
}
