package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.StoreContract.open;
import static io.messagingfailure.internal.jdbc.StoreContract.storeOf;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.zaxxer.hikari.HikariDataSource;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.port.Transaction;
import io.messagingfailure.rules.FailureRuleRegistry;
import io.messagingfailure.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;

/** Handlers that share a pool with one another and with the rest of the application. */
@Timeout(60)
@Execution(CONCURRENT)
class SharedPoolTest extends StoreFixture {

    private final TestDatabase.Fresh database = TestDatabase.POSTGRESQL.create();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HikariDataSource pool = database.pool(1);

    @AfterEach
    void close() {
        threads.shutdownNow();
        pool.close();
    }

    private void openStore(int poolSize, Integer maxConnections, Duration turn) {
        pool.setMaximumPoolSize(poolSize);
        pool.setPoolName("shop-pool");
        Duration never = ofMinutes(1);
        ConnectionLimits limits = new ConnectionLimits(maxConnections, turn, never, never, never, ofSeconds(2));
        JdbcStorage storage = open(pool, new JdbcSettings("messaging_", null, true, true, limits));
        store = storeOf(storage, "shop");
        positions = storage.positions("shop");
        claim(positions, ORDERS, "me");
    }

    @Test
    void thirtyHandlersTakeTurnsOnSevenOfTenConnections() throws Exception {
        openStore(10, null, ofMinutes(1));
        Semaphore mayEnd = new Semaphore(0);
        List<Integer> begun = new CopyOnWriteArrayList<>();
        for (int i = 0; i < 30; i++) {
            int number = i;
            Thread lane = new Thread(() -> {
                Transaction transaction = store.begin();
                begun.add(number);
                mayEnd.acquireUninterruptibly();
                transaction.rollback();
            });
            lane.setDaemon(true);
            lane.start();
            await().pollInterval(ofMillis(2))
                    .until(() ->
                            begun.contains(number) || (number >= 7 && lane.getState() == Thread.State.TIMED_WAITING));
        }

        try (Connection first = pool.getConnection();
                Connection second = pool.getConnection();
                Connection third = pool.getConnection()) {
            assertThat(List.of(first, second, third)).doesNotHaveDuplicates();
            assertThat(begun).hasSize(7);
        }
        while (begun.size() < 30) {
            int before = begun.size();
            mayEnd.release();
            await().pollInterval(ofMillis(2)).until(() -> begun.size() > before);
        }
        mayEnd.release(7);
        assertThat(begun).isSorted();
    }

    @Test
    void aLaneThatGetsNoTurnNamesThePoolAndTheSettingButNotTheDatabase() throws Exception {
        openStore(10, 1, ofMillis(100));
        Transaction holder = store.begin();
        try {
            assertThat(threads.submit(() -> catchThrowable(store::begin)).get())
                    .isInstanceOf(StoreException.class)
                    .hasMessageContainingAll("shop-pool", "messaging.jdbc.max-connections", "maximum-pool-size")
                    .hasMessageNotContaining("unavailable");
            assertThat(threads.submit(store::isReachable).get()).isTrue();
        } finally {
            holder.rollback();
        }
    }

    @Test
    void aPoolThatOthersHaveExhaustedIsNoLostDatabase() throws SQLException {
        pool.setMinimumIdle(1);
        pool.setConnectionTimeout(500);
        openStore(1, null, ofMillis(100));

        try (Connection taken = pool.getConnection()) {
            assertThat(taken.isValid(5)).isTrue();
            assertThatThrownBy(store::begin)
                    .hasMessageContainingAll("shop-pool", "maximum-pool-size")
                    .hasMessageNotContaining("unavailable");
            assertThatThrownBy(this::stored).hasMessageContaining("shop-pool");
            assertThat(store.isReachable()).isTrue();
            assertThat(FailureRuleRegistry.isTransient(
                            catchThrowable(() -> new JdbcTemplate(pool).execute("select 1"))))
                    .isTrue();
        }
        assertThat(store.begin().rollback()).isTrue();
    }

    @Test
    void anAbortedCallGivesItsTurnBackAtOnceAndOnlyOnceAndCommitsNothing() throws Exception {
        openStore(4, 1, ofMillis(100));
        JdbcTemplate sql = new JdbcTemplate(pool);
        sql.execute("create table applied (id integer)");
        Settlement settlement = next().build();
        ExecutorService successor = Executors.newSingleThreadExecutor();
        Transaction abandoned = store.begin();
        try {
            sql.update("insert into applied values (1)");

            threads.submit(abandoned::abort).get();
            Transaction next = successor.submit(store::begin).get();

            assertThatThrownBy(() -> sql.update("insert into applied values (2)"))
                    .isInstanceOf(DataAccessException.class);
            assertThatThrownBy(() -> abandoned.commit(settlement)).isInstanceOf(StoreException.class);
            assertThat(threads.submit(() -> catchThrowable(store::begin)).get()).isInstanceOf(StoreException.class);
            assertThat(successor.submit(() -> next.commit(settlement)).get()).isEqualTo(Commit.DONE);
        } finally {
            abandoned.rollback();
            successor.shutdown();
        }
        assertThat(sql.queryForList("select id from applied")).isEmpty();
    }
}
