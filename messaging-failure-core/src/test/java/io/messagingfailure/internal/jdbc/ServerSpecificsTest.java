package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.SchemaContractTest.refusal;
import static io.messagingfailure.internal.jdbc.StoreContract.DEFAULTS;
import static io.messagingfailure.internal.jdbc.StoreContract.open;
import static io.messagingfailure.internal.jdbc.StoreContract.storeOf;
import static io.messagingfailure.internal.jdbc.StoreFixture.ORDERS;
import static io.messagingfailure.internal.jdbc.StoreFixture.claim;
import static io.messagingfailure.internal.jdbc.StoreFixture.envelope;
import static io.messagingfailure.internal.jdbc.StoreFixture.successor;
import static io.messagingfailure.internal.jdbc.StoreFixture.waiting;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.messagingfailure.internal.jdbc.StoreFixture.Changes;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.RowId;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.Store;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.port.Transaction;
import io.messagingfailure.local.DatabaseServer;
import io.messagingfailure.local.LocalDatabase;
import io.messagingfailure.local.LocalMariaDb;
import io.messagingfailure.local.LocalPostgres;
import io.messagingfailure.support.Suite;
import io.messagingfailure.support.TestDatabase;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The part of the store's contract that only some databases can show. */
@Timeout(60)
class ServerSpecificsTest {

    static Stream<TestDatabase> serversThatEndIdleTransactions() {
        return TestDatabase.available().stream()
                .filter(kind -> kind == TestDatabase.POSTGRESQL || kind.isMariaDbServer());
    }

    static Stream<TestDatabase> serversWithAPacketLimit() {
        return TestDatabase.available().stream()
                .filter(kind -> kind == TestDatabase.MARIADB || kind == TestDatabase.MYSQL_DRIVER);
    }

    static Stream<TestDatabase> serversThatRestart() {
        return serversThatEndIdleTransactions().filter(kind -> kind != TestDatabase.MYSQL_DRIVER);
    }

    @ParameterizedTest
    @MethodSource("serversThatEndIdleTransactions")
    @Tag(Suite.SLOW)
    void aFrozenOwnerLosesItsLocks(TestDatabase kind) {
        TestDatabase.Fresh database = kind.create();
        DataSource source = database.dataSource();
        JdbcStorage storage = open(source, DEFAULTS);
        Settlement settlement = firstSettlement(storage).build();
        new JdbcTemplate(source).execute("create table applied (id integer primary key)");
        Transaction frozen =
                storage.store("shop", "importer", ofMillis(100), ofHours(1)).begin();
        new JdbcTemplate(source).update("insert into applied values (1)");

        assertThat(new JdbcTemplate(database.dataSource()).update("insert into applied values (1)"))
                .isOne();

        assertThatThrownBy(() -> frozen.commit(settlement)).isInstanceOf(StoreException.class);
    }

    @Test
    void postgresKeepsAPlanForARangeOfRowsButNoneForAList() {
        try (HikariDataSource pool = TestDatabase.POSTGRESQL.create().pool(1)) {
            Store store = storeOf(open(pool, DEFAULTS), "shop");
            for (int i = 0; i < 20; i++) {
                store.load(List.of(new RowId(ORDERS, 1), new RowId(ORDERS, 2)));
                store.load(List.of(new RowId(ORDERS, 1), new RowId(ORDERS, 3)));
            }

            assertThat(new JdbcTemplate(pool)
                            .queryForList("select statement from pg_prepared_statements", String.class))
                    .filteredOn(statement -> statement.contains("messaging_inbox"))
                    .singleElement()
                    .asString()
                    .contains("seq between")
                    .doesNotContain("any(");
        }
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("serversWithAPacketLimit")
    void aRecordOverThePacketLimitNamesTheSetting(TestDatabase kind) {
        try (HikariDataSource pool = kind.create().pool(1)) {
            JdbcStorage storage = open(pool, DEFAULTS);
            Position next = firstSettlement(storage).build().positions().get(0);
            Store store = storeOf(storage, "shop");
            int limit = new JdbcTemplate(pool).queryForObject("select @@max_allowed_packet", Integer.class);

            // The smaller one outgrows the limit only when its zeros are escaped.
            for (int size : new int[] {limit + 1, limit * 3 / 4}) {
                Changes changes = new Changes(next).insert(waiting(envelope(ORDERS, 7, null, new byte[size])));
                assertThatThrownBy(() -> store.settle(changes.build()))
                        .isInstanceOf(StoreException.class)
                        .hasMessageContainingAll("max_allowed_packet", "orders-0@7");
            }
            assertThat(store.settle(new Changes(next).build())).isEqualTo(Commit.DONE);
        }
    }

    @ParameterizedTest
    @MethodSource("serversThatRestart")
    void anOutageIsTheStoresTroubleAndPasses(TestDatabase kind) {
        try (DatabaseServer server =
                kind == TestDatabase.POSTGRESQL ? LocalPostgres.startWithFsync() : LocalMariaDb.start()) {
            LocalDatabase database = server.createDatabase();
            DataSource source = new DriverManagerDataSource(database.url(), database.user(), database.password());
            JdbcStorage storage = open(source, DEFAULTS);
            Settlement settlement = firstSettlement(storage).build();
            Store store = storeOf(storage, "shop");
            Transaction interrupted = store.begin();

            server.stop();
            assertThatThrownBy(() -> interrupted.commit(settlement)).isInstanceOf(StoreException.class);
            assertThatThrownBy(store::begin).isInstanceOf(StoreException.class).hasMessageContaining("unavailable");
            assertThat(store.isReachable()).isFalse();
            assertThat(refusal(source, DEFAULTS)).hasMessageContaining("SQL state 08");

            server.startAgain();
            assertThat(store.isReachable()).isTrue();
            assertThat(store.settle(settlement)).isEqualTo(Commit.DONE);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void postgresRefusesADeferredFailureAndHoldsThePositionOnlyBriefly(boolean insertsARow) {
        DataSource source = TestDatabase.POSTGRESQL.create().dataSource();
        JdbcStorage storage = open(source, DEFAULTS);
        Changes changes = firstSettlement(storage);
        Settlement settlement =
                (insertsARow ? changes.insert(waiting(envelope(ORDERS, 7, null, null))) : changes).build();
        JdbcTemplate sql = new JdbcTemplate(source);
        sql.execute("""
                create table applied (id integer);
                create function refuse() returns trigger language plpgsql as $$ begin
                    raise check_violation using message = current_setting('idle_in_transaction_session_timeout');
                end $$;
                create constraint trigger deferred after insert on applied initially deferred
                    for each row execute function refuse()
                """);
        Transaction transaction = storeOf(storage, "shop").begin();
        sql.update("insert into applied values (1)");

        assertThat(transaction.commit(settlement))
                .isInstanceOfSatisfying(
                        Commit.Refused.class,
                        refused -> assertThat(refused.cause()).rootCause().hasMessageContaining("10s"));
    }

    @Test
    void h2InAFileWritesEachCommitAtOnce() {
        DataSource source = TestDatabase.H2.create().dataSource();
        JdbcTemplate sql = new JdbcTemplate(source);
        open(source, DEFAULTS);
        sql.execute("set write_delay 500");

        open(source, DEFAULTS);

        assertThat(sql.queryForList(
                        "select setting_value from information_schema.settings where setting_name = 'WRITE_DELAY'",
                        String.class))
                .containsOnly("0");
    }

    @ParameterizedTest
    @CsvSource({"mem:, is in memory", "memFS:, is in memory", "file:./target/h2/, can lose commits"})
    void h2MustBeAllowed(String mode, String cause) {
        try (HikariDataSource pool = new TestDatabase.Fresh("jdbc:h2:" + mode + UUID.randomUUID(), "sa", "").pool(1)) {
            StoreSetupException refusal = refusal(pool, new JdbcSettings("messaging_", null, true, false));

            assertThat(refusal).hasMessageContaining(cause);
            assertThat(refusal.action()).contains("PostgreSQL", "messaging.jdbc.allow-in-memory");
            assertThat(StoreContract.overview(open(pool, DEFAULTS)).handlers()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "1st",
                "a b",
                "a.b",
                "a;--",
                "é",
                "a234567890123456789012345678901234567890123456789012345678901234"
            })
    void namesThatAreNotPlainAreRefused(String name) {
        DataSource unused = new DriverManagerDataSource();
        assertThat(refusal(unused, new JdbcSettings(name, null, true, true))).hasMessageContaining("table-prefix");
        assertThat(refusal(unused, new JdbcSettings("m_", name, true, true))).hasMessageContaining("jdbc.schema");
    }

    @Test
    void anUnsupportedDatabaseIsNamed() {
        DatabaseMetaData oracle = answering(DatabaseMetaData.class, "getDatabaseProductName", "Oracle");
        DataSource source =
                answering(DataSource.class, "getConnection", answering(Connection.class, "getMetaData", oracle));

        StoreSetupException refusal = refusal(source, DEFAULTS);

        assertThat(refusal).hasMessageContaining("Oracle");
        assertThat(refusal.action()).contains("PostgreSQL");
    }

    private static <T> T answering(Class<T> type, String name, Object answer) {
        return type.cast(Proxy.newProxyInstance(
                ServerSpecificsTest.class.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> method.getName().equals(name) ? answer : null));
    }

    private static Changes firstSettlement(JdbcStorage storage) {
        return new Changes(successor(claim(storage.positions("shop"), ORDERS, "me"), "me"));
    }
}
