package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.StoreContract.DEFAULTS;
import static io.messagingfailure.internal.jdbc.StoreContract.open;
import static io.messagingfailure.internal.jdbc.StoreContract.storeOf;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;
import static org.springframework.transaction.support.TransactionSynchronizationManager.registerSynchronization;

import com.zaxxer.hikari.HikariDataSource;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.port.Transaction;
import io.messagingfailure.local.LocalProxy;
import io.messagingfailure.support.Suite;
import io.messagingfailure.support.TestDatabase;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.transaction.support.TransactionSynchronization;

/** A database that gives no answer, and does not hang up either. */
@Timeout(60)
@Execution(CONCURRENT)
@Tag(Suite.SLOW)
class DroppedNetworkTest extends StoreFixture {

    private static final Duration LIMIT = ofSeconds(1);

    /** Far more than the store's limits here, and less than the pool's. */
    private static final Duration PATIENCE = ofSeconds(20);

    private static final ConnectionLimits LIMITS = new ConnectionLimits(null, PATIENCE, LIMIT, LIMIT, PATIENCE, LIMIT);

    private final AtomicReference<String> dropAt = new AtomicReference<>();
    private TestDatabase.Fresh database;
    private LocalProxy proxy;
    private HikariDataSource pool;
    private DataSource source;
    private JdbcStorage storage;

    @AfterEach
    void close() {
        proxy.close();
        pool.close();
    }

    private void openStore(TestDatabase kind) {
        database = kind.create();
        claim(open(database.dataSource(), DEFAULTS).positions("shop"), ORDERS, "me");
        URI server = URI.create(database.url().substring("jdbc:".length()));
        proxy = LocalProxy.to(server.getPort());
        String url = database.url().replace(":" + server.getPort(), ":" + proxy.port());
        pool = new TestDatabase.Fresh(url, database.user(), database.password()).pool(2);
        pool.setConnectionTimeout(30_000);
        source = new DelegatingDataSource(pool) {
            @Override
            public Connection getConnection() throws SQLException {
                return dropping(super.getConnection());
            }
        };

        storage = open(source, new JdbcSettings("messaging_", null, true, true, LIMITS));
        store = storeOf(storage, "shop");
        positions = storage.positions("shop");
    }

    /** Drops the network just before the call whose name and arguments start with {@link #dropAt}. */
    private Connection dropping(Connection real) {
        return (Connection) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Connection.class}, (self, method, arguments) -> {
                    String start = dropAt.get();
                    if (start != null && (method.getName() + Arrays.toString(arguments)).startsWith(start)) {
                        dropAt.set(null);
                        proxy.drop();
                    }
                    try {
                        return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    static Stream<Arguments> steps() {
        return TestDatabase.available().stream()
                .flatMap(kind -> (switch (kind) {
                            case POSTGRESQL ->
                                Stream.of("createStatement", "prepareStatement[with", "prepareStatement[rollback");
                            case MARIADB ->
                                Stream.of("createStatement", "setAutoCommit[true]", "prepareStatement[begin");
                            case MYSQL_DRIVER ->
                                kind.isMariaDbServer() ? Stream.of("prepareStatement") : Stream.<String>empty();
                            case H2 -> Stream.<String>empty();
                        })
                        .map(step -> Arguments.of(kind, step)));
    }

    @ParameterizedTest
    @MethodSource("steps")
    void theConnectionIsGivenUpAtEveryStepOfACallAndWorkGoesOn(TestDatabase kind, String step) {
        openStore(kind);
        Settlement settlement = next().build();
        dropAt.set(step);

        Throwable failure = failureOf(() -> {
            Transaction failing = store.begin();
            try {
                new JdbcTemplate(source).execute(Connection::getCatalog);
            } finally {
                failing.rollback();
            }
            store.begin().commit(settlement);
            stored();
        });

        assertThat(proxy.dropped()).isPositive();
        assertThat(failure).isInstanceOf(StoreException.class).hasMessageContaining("unavailable");
        assertThat(failureOf(() -> assertThat(store.isReachable()).isFalse())).isNull();
        proxy.restore();
        await().atMost(PATIENCE).ignoreExceptions().untilAsserted(() -> settle(next()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"controls", "chore", "large row"})
    void otherWorkGivesUpTooAndGoesOnWithNewConnections(String work) {
        openStore(TestDatabase.POSTGRESQL);
        Changes large = next().insert(waiting(envelope(ORDERS, 1, null, new byte[16 << 20])));
        Runnable statement = switch (work) {
            case "controls" -> () -> storage.control("shop", "importer");
            case "chore" -> () -> storage.tables().queryLongs("select count(*) from {inbox}");
            default -> () -> store.settle(large.build());
        };
        dropAt.set(work.equals("large row") ? "prepareStatement[insert" : "prepareStatement");

        assertThat(failureOf(statement)).isNotNull();

        proxy.abandonConnections();
        proxy.restore();
        await().atMost(PATIENCE).ignoreExceptions().until(() -> stored().version() == 1);
    }

    @Test
    void theLimitIsNotForTheHandlersOwnSqlOrForAnOperatorsLongQuery() {
        openStore(TestDatabase.POSTGRESQL);
        JdbcTemplate sql = new JdbcTemplate(source);
        List<Integer> timeouts = new ArrayList<>();
        Runnable note = () -> timeouts.add(sql.execute(Connection::getNetworkTimeout));
        for (boolean commits : new boolean[] {true, false}) {
            Settlement settlement = next().build();
            Transaction transaction = store.begin();
            note.run();
            registerSynchronization(new TransactionSynchronization() {
                @Override
                public void beforeCompletion() {
                    note.run();
                }

                @Override
                public void afterCommit() {
                    note.run();
                }

                @Override
                public void afterCompletion(int status) {
                    note.run();
                }
            });
            if (commits) {
                assertThat(transaction.commit(settlement)).isEqualTo(Commit.DONE);
            }
            transaction.rollback();
        }

        assertThat(timeouts).hasSize(7).containsOnly(0);
        assertThat(storage.patientTables().queryLongs("select 1 from pg_sleep(1.5)"))
                .containsExactly(1L);
    }

    @Test
    void theLimitIsNotForTheSchemaScripts() {
        openStore(TestDatabase.POSTGRESQL);
        new JdbcTemplate(source).execute("""
        create function slow() returns event_trigger language plpgsql as $$ begin
            if to_regclass('other_position') is null then perform pg_sleep(1.5); end if;
        end $$;
        create event trigger slow on ddl_command_start execute function slow()
        """);

        assertThat(open(source, new JdbcSettings("other_", null, true, true, LIMITS))
                        .positions("shop")
                        .readAll())
                .isEmpty();
    }

    @Test
    void aStatementThatIsGivenUpDoesNotWaitOnInTheServer() throws SQLException {
        openStore(TestDatabase.POSTGRESQL);
        JdbcTemplate outside = new JdbcTemplate(database.dataSource());
        try (Connection migration = database.dataSource().getConnection();
                Statement statement = migration.createStatement()) {
            migration.setAutoCommit(false);
            statement.execute("lock table messaging_inbox");

            assertThat(failureOf(this::scan)).isInstanceOf(StoreException.class);

            await().untilAsserted(() -> assertThat(
                            outside.queryForList(
                                    "select pid from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"))
                    .isEmpty());
        }
    }

    private static Throwable failureOf(Runnable work) {
        CompletableFuture<Throwable> failure =
                CompletableFuture.supplyAsync(() -> catchThrowable(work::run), task -> new Thread(task).start());
        return failure.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    }
}
