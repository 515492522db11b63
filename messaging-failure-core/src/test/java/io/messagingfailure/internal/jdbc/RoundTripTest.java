package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.StoreContract.DEFAULTS;
import static io.messagingfailure.internal.jdbc.StoreContract.open;
import static io.messagingfailure.internal.jdbc.StoreContract.storeOf;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.zaxxer.hikari.HikariDataSource;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.FailedKey;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.Store;
import io.messagingfailure.internal.port.Transaction;
import io.messagingfailure.local.LocalProxy;
import io.messagingfailure.support.Suite;
import io.messagingfailure.support.TestDatabase;
import java.net.URI;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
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

/** What a call costs on the wire, and what takes the place of the round trips that it saves. */
@Timeout(60)
@Execution(CONCURRENT)
class RoundTripTest extends StoreFixture {

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private TestDatabase.Fresh database;
    private LocalProxy proxy;
    private HikariDataSource pool;
    private JdbcTemplate sql;
    private Position position;
    private long seq;

    @AfterEach
    void close() {
        threads.shutdownNow();
        proxy.close();
        pool.close();
    }

    private void openStore(TestDatabase kind, Duration callTimeout) {
        openStore(kind, callTimeout, unchanged -> {});
    }

    private void openStore(TestDatabase kind, Duration callTimeout, Consumer<HikariDataSource> setUp) {
        database = kind.create();
        URI server = URI.create(database.url().substring("jdbc:".length()));
        proxy = LocalProxy.to(server.getPort());
        String url = database.url().replace(":" + server.getPort(), ":" + proxy.port());
        pool = new TestDatabase.Fresh(url, database.user(), database.password()).pool(2);
        setUp.accept(pool);
        JdbcStorage storage = open(pool, DEFAULTS);
        store = storage.store("shop", "importer", callTimeout, ofHours(1));
        positions = storage.positions("shop");
        position = claim(positions, ORDERS, "me");
        sql = new JdbcTemplate(pool);
        new JdbcTemplate(database.dataSource()).execute("create table applied (id integer)");
    }

    static Stream<Arguments> trips() {
        // MySQL's driver repeats both changes of auto-commit, and the commit.
        return TestDatabase.available().stream()
                .filter(kind -> kind == TestDatabase.POSTGRESQL || kind.isMariaDbServer())
                .map(kind ->
                        Arguments.of(kind, kind == TestDatabase.POSTGRESQL ? 2 : kind == TestDatabase.MARIADB ? 3 : 6));
    }

    @ParameterizedTest
    @MethodSource("trips")
    void aCallOfOneStatementTakesTwoOnPostgresAndThreeOnMariaDb(TestDatabase kind, int trips) {
        openStore(kind, ofMinutes(1));
        settle(advanced()
                .insert(IntStream.range(0, 12).mapToObj(StoreFixture::waiting).toArray(InboxRow[]::new)));

        assertThat(tripsOf(() -> call(advanced()))).isEqualTo(trips);
        assertThat(tripsOf(
                        () -> call(new Changes(position).delete(waiting(seq++)).shared())))
                .isEqualTo(trips);
        assertThat(tripsOf(() -> settle(advanced()))).isEqualTo(trips - 1);
        assertThat(tripsOf(() -> assertThat(store.begin().rollback()).isTrue())).isZero();
        if (kind == TestDatabase.POSTGRESQL) {
            assertThat(tripsOf(() -> settle(advanced().insert(waiting(seq++)).gone(LongStream.of(1, 3)))))
                    .isOne();
            assertThat(tripsOf(() -> call(advanced()
                            .remember("id" + seq++)
                            .update(waiting(11))
                            .insertKeys(List.of(new FailedKey(ORDERS, seq, 1, 1))))))
                    .isEqualTo(2);
            assertThat(tripsOf(() -> {
                        Transaction failing = store.begin();
                        sql.update("insert into applied values (?)", 1);
                        assertThat(failing.rollback()).isTrue();
                    }))
                    .isEqualTo(2);
        }
        assertThat(sql.queryForList("select id from applied")).hasSize(kind == TestDatabase.POSTGRESQL ? 36 : 24);
        assertThat(sql.execute(Connection::getAutoCommit)).isTrue();
        assertThat(sql.queryForObject(
                        kind == TestDatabase.POSTGRESQL
                                ? "show idle_in_transaction_session_timeout"
                                : "select @@idle_transaction_timeout",
                        String.class))
                .isEqualTo("0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"autosave=always", "preferQueryMode=simple", "prepareThreshold=0", "autoCommit=false"})
    void aMissStopsTheCommitBehindItWhateverTheDriversSettings(String setting) {
        String[] parts = setting.split("=", 2);
        openStore(TestDatabase.POSTGRESQL, ofMinutes(1), changed -> {
            changed.setAutoCommit(!parts[0].equals("autoCommit"));
            changed.addDataSourceProperty(parts[0], parts[1]);
        });
        call(advanced().insert(waiting(1)));
        for (Changes stale : List.of(
                new Changes(position), new Changes(position).delete(waiting(2)).shared())) {
            Transaction transaction = store.begin();
            sql.update("insert into applied values (?)", 2);
            assertThat(transaction.commit(stale.build())).isEqualTo(Commit.FENCED);
        }
        call(new Changes(position).delete(waiting(1)).shared());

        assertThat(sql.queryForList("select id from applied", Integer.class)).containsExactly(1, 1);
    }

    @Test
    void theServerKeepsTheLimitForASessionThatOthersCouldNotEnd() {
        openStore(TestDatabase.POSTGRESQL, ofMinutes(1));
        assertThat(idleLimitOfALaterCall(pool)).isEqualTo("0");
        try (HikariDataSource ofOne = database.pool(1)) {
            assertThat(idleLimitOfALaterCall(ofOne)).isEqualTo("62s");
        }
        String role = sql.queryForObject("select current_database()", String.class) + "_other";
        sql.execute("create role " + role + " login superuser password 'other'");
        try (HikariDataSource ofAnotherRole = new TestDatabase.Fresh(database.url(), role, "other").pool(2)) {
            assertThat(idleLimitOfALaterCall(ofAnotherRole)).isEqualTo("62s");
        }
    }

    private static String idleLimitOfALaterCall(HikariDataSource source) {
        Store own = storeOf(open(source, DEFAULTS), "shop");
        String limit = null;
        for (int i = 0; i < 2; i++) {
            Transaction transaction = own.begin();
            limit = new JdbcTemplate(source).queryForObject("show idle_in_transaction_session_timeout", String.class);
            transaction.rollback();
        }
        return limit;
    }

    private Changes advanced() {
        position = successor(position, "me");
        return new Changes(position);
    }

    private void call(Changes changes) {
        Transaction transaction = store.begin();
        sql.update("insert into applied values (?)", 1);
        assertThat(transaction.commit(changes.build())).isEqualTo(Commit.DONE);
    }

    /** Counts once the driver has prepared its statements. The least count has no test of the pool's in it. */
    private long tripsOf(Runnable work) {
        long least = Long.MAX_VALUE;
        for (int i = 0; i < 12; i++) {
            long before = proxy.roundTrips();
            work.run();
            least = i < 7 ? least : Math.min(least, proxy.roundTrips() - before);
        }
        return least;
    }

    @Tag(Suite.SLOW)
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSuccessorEndsTheSessionOfAFrozenOwnerButNotOfALiveApplication(boolean frozen) throws Exception {
        openStore(TestDatabase.POSTGRESQL, ofMillis(100));
        call(advanced());
        Transaction holder = store.begin();
        try (HikariDataSource successorsPool = database.pool(2)) {
            sql.update("update applied set id = 2");
            assertThat(sql.queryForObject("show idle_in_transaction_session_timeout", String.class))
                    .isEqualTo("0");
            if (frozen) {
                proxy.drop();
            }
            JdbcStorage successor = open(successorsPool, DEFAULTS);
            Settlement taken =
                    new Changes(successor(claim(successor.positions("shop"), ORDERS, "rival"), "rival")).build();
            Future<Commit> blocked = threads.submit(() -> {
                Transaction transaction = storeOf(successor, "shop").begin();
                new JdbcTemplate(successorsPool).update("update applied set id = 3");
                return transaction.commit(taken);
            });
            if (!frozen) {
                await().pollDelay(ofMillis(4_500)).until(() -> !blocked.isDone());
                assertThat(holder.rollback()).isTrue();
            }
            assertThat(blocked.get()).isEqualTo(Commit.DONE);
        } finally {
            proxy.restore();
            holder.rollback();
        }
    }

    @Tag(Suite.SLOW)
    @Test
    void anInstanceEndsASessionThatItHasGivenUp() {
        openStore(TestDatabase.POSTGRESQL, ofMillis(100));
        call(advanced());
        Transaction lost = store.begin();
        sql.update("update applied set id = 2");
        proxy.abandonConnections();
        lost.abort();
        lost.rollback();

        Transaction next = store.begin();
        assertThat(sql.update("update applied set id = 3")).isOne();
        assertThat(next.commit(advanced().build())).isEqualTo(Commit.DONE);
    }
}
