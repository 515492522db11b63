package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.StoreContract.DEFAULTS;
import static io.messagingfailure.internal.jdbc.StoreContract.open;
import static io.messagingfailure.internal.jdbc.StoreContract.storeOf;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.port.Transaction;
import io.messagingfailure.rules.FailureRuleRegistry;
import io.messagingfailure.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** Servers and pools that are not set up as the defaults are. */
@Timeout(60)
class DatabaseSettingsTest extends StoreFixture {

    private HikariDataSource pool;
    private JdbcStorage storage;

    @AfterEach
    void close() {
        if (pool != null) {
            pool.close();
        }
    }

    private void openStore(HikariDataSource newPool) {
        pool = newPool;
        storage = open(pool, DEFAULTS);
        store = storeOf(storage, "shop");
        positions = storage.positions("shop");
        claim(positions, ORDERS, "me");
    }

    private void openStore(TestDatabase.Fresh database, String isolation) {
        HikariDataSource strict = database.pool(8);
        strict.setTransactionIsolation("TRANSACTION_" + isolation);
        openStore(strict);
    }

    @Test
    void latin1StoresWhatItCanOfATextAndRefusesSuchAGroup() {
        TestDatabase.Fresh any = TestDatabase.POSTGRESQL.create();
        new JdbcTemplate(any.dataSource())
                .execute("create database latin encoding 'LATIN1' locale 'C' template template0");
        openStore(new TestDatabase.Fresh(any.url().replaceFirst("/db\\d+", "/latin"), any.user(), any.password())
                .pool(1));
        InboxRow[] rows = IntStream.range(0, 40)
                .mapToObj(seq -> failed(waiting(seq), seq, failure("Łódź €")))
                .toArray(InboxRow[]::new);
        DeadLetters letters = OperatorContract.lettersOf(storage, OperatorContract.IMPORTER);

        deadLetter(rows[0]);
        long id = deadLetter(Arrays.copyOfRange(rows, 1, 40)).get(0).id();

        assertThat(new JdbcTemplate(pool)
                        .queryForList("select exception_message from messaging_dead_letter", String.class))
                .hasSize(40)
                .containsOnly("?ód? ?");
        assertThat(letters.discard(Selection.of(id), "Łukasz").count()).isOne();
        assertThatThrownBy(() -> storage.positions("Łódź"))
                .isInstanceOf(StoreException.class)
                .hasMessageContainingAll("Łódź", "encoding");
    }

    @Test
    void aReadOnlyRoleIsNamedAndTheFirstClaimAfterItSucceeds() throws SQLException {
        TestDatabase.Fresh database = TestDatabase.POSTGRESQL.create();
        openStore(database.pool(1));
        try (Connection admin = database.dataSource().getConnection();
                Statement statement = admin.createStatement()) {
            statement.execute("alter database " + admin.getCatalog() + " set default_transaction_read_only = on");
            pool.getHikariPoolMXBean().softEvictConnections();

            assertThat(FailureRuleRegistry.isTransient(
                            catchThrowable(() -> new JdbcTemplate(pool).update("delete from messaging_inbox"))))
                    .isTrue();
            Transaction call = store.begin();
            assertThatThrownBy(() -> new JdbcTemplate(pool).update("delete from messaging_inbox"))
                    .isInstanceOf(RuntimeException.class);
            assertThat(call.rollback()).isFalse();
            assertThatThrownBy(call::requireConnection)
                    .isInstanceOf(StoreException.class)
                    .hasMessageContaining("read-only");
            assertThatThrownBy(() -> claim(positions, ORDERS, "me")).hasMessageContaining("read-only");
            assertThat(store.isReachable()).isTrue();

            statement.execute("alter database " + admin.getCatalog() + " reset default_transaction_read_only");
        }
        claim(positions, ORDERS, "me");
        settle(next());
    }

    /** A lane waits for a statement or for the pool, and then for a probe after its commit, its claim and its failure. */
    @Test
    void theDefaultLimitsReportALostDatabaseWithinAMinute() {
        ConnectionLimits limits = DEFAULTS.limits();
        Duration probes = limits.probe().multipliedBy(3);
        Duration forThePool =
                ofMillis(new HikariConfig().getConnectionTimeout() + new HikariConfig().getValidationTimeout());

        assertThat(List.of(
                        limits.answer().plus(probes),
                        forThePool.plus(probes),
                        limits.turn().plus(probes),
                        limits.report()))
                .allMatch(wait -> wait.compareTo(ofMinutes(1)) < 0);
    }

    static Stream<TestDatabase> mariaDbDrivers() {
        return TestDatabase.available().stream().filter(TestDatabase::isMariaDbServer);
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("mariaDbDrivers")
    void aDemotedMariaDbIsNamedAndWhatTheHandlerMakesOfItDoesNotCount(TestDatabase kind) {
        TestDatabase.Fresh database = kind.create();
        JdbcTemplate root = new JdbcTemplate(database.dataSource());
        String name = root.queryForObject("select database()", String.class);
        root.execute("create user " + name + "@localhost");
        root.execute("grant all on " + name + ".* to " + name + "@localhost");
        openStore(new TestDatabase.Fresh(database.url(), name, "").pool(1));
        JdbcTemplate sql = new JdbcTemplate(pool);
        long session = sql.queryForObject("select connection_id()", Long.class);
        root.execute("set global read_only = on");
        try {
            Transaction transaction = store.begin();
            Throwable failure = catchThrowable(() -> sql.update("delete from messaging_inbox"));

            assertThat(transaction.rollback()).as("the connection was sound").isFalse();
            assertThat(FailureRuleRegistry.isTransient(failure)).isTrue();
            assertThatThrownBy(() -> settle(next())).hasMessageContaining("read-only");
            assertThat(sql.queryForObject("select connection_id()", Long.class)).isNotEqualTo(session);
        } finally {
            root.execute("set global read_only = off");
        }
        settle(next());
    }

    static Stream<Arguments> strictPools() {
        return TestDatabase.available().stream()
                .flatMap(kind -> Stream.of(Arguments.of(kind, "REPEATABLE_READ"), Arguments.of(kind, "SERIALIZABLE")));
    }

    @ParameterizedTest
    @MethodSource("strictPools")
    void ownWorkSeesWhatOthersCommitMeanwhileAndTheHandlerKeepsItsIsolation(TestDatabase kind, String isolation)
            throws Exception {
        TestDatabase.Fresh database = kind.create();
        openStore(database, isolation);
        Tables tables = storage.tables();
        String raise = "update messaging_position set crashes = crashes + 1";

        tables.inTransaction(() -> {
            tables.queryLongs("select count(*) from {inbox}");
            new JdbcTemplate(database.dataSource()).update(raise);
            return tables.update(raise);
        });

        assertThat(stored().crashes()).isEqualTo(2);
        Transaction transaction = store.begin();
        int level = new JdbcTemplate(pool).execute(Connection::getTransactionIsolation);
        transaction.rollback();
        assertThat(level)
                .isEqualTo(Connection.class.getField("TRANSACTION_" + isolation).getInt(null));
    }

    @ParameterizedTest
    @ValueSource(strings = {"REPEATABLE_READ", "SERIALIZABLE"})
    void lanesWhoseCallsOverlapDoNotAbortEachOther(String isolation) throws Exception {
        openStore(TestDatabase.POSTGRESQL.create(), isolation);
        List<List<Partition>> lanes = IntStream.range(0, 2)
                .mapToObj(lane -> IntStream.range(0, 4)
                        .mapToObj(i -> new Partition("topic" + lane, i))
                        .toList())
                .toList();
        for (List<Partition> lane : lanes) {
            lane.forEach(partition -> claim(positions, partition, "me"));
            settle(nextOf(lane)
                    .insert(IntStream.range(0, 5)
                            .mapToObj(seq -> waiting(envelope(lane.get(0), seq, null, null)))
                            .toArray(InboxRow[]::new)));
        }
        JdbcTemplate sql = new JdbcTemplate(pool);
        sql.execute("create table applied (id integer); analyze");

        for (int seq = 0; seq < 5; seq++) {
            Settlement outer = nextOf(lanes.get(0))
                    .delete(waiting(envelope(lanes.get(0).get(0), seq, null, null)))
                    .build();
            Settlement inner = nextOf(lanes.get(1))
                    .delete(waiting(envelope(lanes.get(1).get(0), seq, null, null)))
                    .build();
            Transaction transaction = store.begin();
            try {
                sql.update("insert into applied values (1)");
                assertThat(CompletableFuture.supplyAsync(() -> store.begin().commit(inner))
                                .get())
                        .isEqualTo(Commit.DONE);
                assertThat(transaction.commit(outer)).isEqualTo(Commit.DONE);
            } finally {
                transaction.rollback();
            }
        }
    }

    private Changes nextOf(List<Partition> partitions) {
        return new Changes(partitions.stream()
                .map(partition -> successor(positions.read(partition).position(), "me"))
                .toArray(Position[]::new));
    }

    @ParameterizedTest
    @ValueSource(strings = {"REPEATABLE_READ", "SERIALIZABLE"})
    void theFenceHoldsAtAStricterIsolation(String isolation) {
        TestDatabase.Fresh database = TestDatabase.POSTGRESQL.create();
        openStore(database, isolation);
        Position missing = successor(Position.initial(new Partition("orders", 1), 0), "me");
        Settlement stale = next().insert(waiting(1)).build();

        Transaction transaction = store.begin();
        new JdbcTemplate(pool).execute("select 1");
        claim(open(database.dataSource(), DEFAULTS).positions("shop"), ORDERS, "rival");

        assertThat(transaction.commit(stale)).isEqualTo(Commit.FENCED);
        assertThat(store.begin().commit(stale)).isEqualTo(Commit.FENCED);
        assertThat(store.settle(next().build())).isEqualTo(Commit.FENCED);
        assertThat(store.settle(new Changes(missing).build())).isEqualTo(Commit.FENCED);
        assertThat(positions.readAll()).hasSize(1);
    }

    /** Such a pooler hands the driver a session that lacks its prepared statements, or has another client's. */
    @Test
    void statementsThatAPoolerMixesUpNameTheDriversSetting() {
        HikariDataSource eager = TestDatabase.POSTGRESQL.create().pool(1);
        eager.addDataSourceProperty("prepareThreshold", "1");
        openStore(eager);
        JdbcTemplate sql = new JdbcTemplate(pool);
        Settlement settlement = next().build();
        settle(next());

        Transaction transaction = store.begin();
        sql.execute("do $$ begin execute 'deallocate all'; end $$");
        assertThatThrownBy(() -> transaction.commit(settlement))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("prepareThreshold=0");

        sql.execute("prepare taken as select 1");
        for (String statement : List.of("prepare taken as select 1", "execute missing")) {
            Transaction call = store.begin();
            Throwable failure = catchThrowable(() -> sql.execute(statement));
            Throwable later = catchThrowable(() -> sql.execute("select 1"));

            assertThatThrownBy(() -> call.commit(settlement))
                    .isInstanceOf(StoreException.class)
                    .hasMessageContaining("prepareThreshold=0");
            assertThat(List.of(failure, later)).allMatch(FailureRuleRegistry::isTransient);
        }
    }
}
