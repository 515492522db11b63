package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.StoreContract.DEFAULTS;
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
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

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

    /** Begins a call, and makes its first statement. */
    private Transaction connected() {
        Transaction transaction = store.begin();
        try {
            new JdbcTemplate(pool).execute("select 1");
            return transaction;
        } catch (RuntimeException e) {
            transaction.rollback();
            throw e;
        }
    }

    /** Starts a thread, and returns once it waits for its turn. */
    private static Thread queue(Runnable work) {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        thread.start();
        await().pollInterval(ofMillis(2)).until(() -> thread.getState() == Thread.State.TIMED_WAITING);
        return thread;
    }

    @Test
    void aQueueThatMovesOutlastsThePatienceAndALanesMoveGoesFirst() throws Exception {
        openStore(4, 1, ofSeconds(1));
        settle(next().insert(failed(1)));
        List<String> served = new CopyOnWriteArrayList<>();
        List<Thread> waiters = new ArrayList<>();
        Transaction holder = connected();
        for (int i = 0; i < 12; i++) {
            waiters.add(queue(() -> {
                Transaction transaction = connected();
                new JdbcTemplate(pool).execute("select pg_sleep(0.1)");
                served.add("call");
                transaction.rollback();
            }));
        }
        waiters.add(queue(() -> store.moveToDeadLetters(
                List.of(failed(1)),
                letter -> {
                    served.add("move");
                    return letter;
                },
                false)));
        holder.rollback();

        for (Thread waiter : waiters) {
            waiter.join();
        }
        assertThat(served).hasSize(13).startsWith("move");
    }

    @Test
    void aCallThatSwallowsALackOfConnectionsCommitsNothing() throws Exception {
        openStore(4, 1, ofMinutes(1));
        Settlement settlement = next().build();
        CompletableFuture<Throwable> ending = new CompletableFuture<>();
        Transaction holder = connected();
        try {
            queue(() -> {
                        Transaction transaction = store.begin();
                        assertThatThrownBy(() -> new JdbcTemplate(pool).execute("select 1"))
                                .isInstanceOf(StoreException.class);
                        ending.complete(catchThrowable(() -> transaction.commit(settlement)));
                    })
                    .interrupt();
            assertThat(ending.get()).isInstanceOf(StoreException.class).hasMessageContaining("interrupted");
        } finally {
            holder.rollback();
        }
        Transaction interrupted = store.begin();
        Thread.currentThread().interrupt();
        new JdbcTemplate(pool).execute("select 1");
        assertThat(Thread.interrupted())
                .as("the handler's own interrupt stays, and fails nothing")
                .isTrue();
        assertThat(interrupted.commit(settlement)).isEqualTo(Commit.DONE);
    }

    @Test
    void callsThatEachBeginASecondTransactionNeverHoldTheWholePool() throws Exception {
        openStore(3, 3, ofMinutes(1));
        TransactionTemplate second = new TransactionTemplate(new DataSourceTransactionManager(pool));
        second.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        Callable<Boolean> call = () -> {
            Transaction transaction = connected();
            new JdbcTemplate(pool).execute("select pg_sleep(0.05)");
            second.executeWithoutResult(status -> new JdbcTemplate(pool).execute("select 1"));
            return transaction.rollback();
        };
        for (Future<Boolean> ended : threads.invokeAll(Collections.nCopies(9, call))) {
            assertThat(ended.get()).isTrue();
        }
    }

    @Test
    void callsThatBeginASecondTransactionFirstTakeTheirTurnForAsLongAsThatLasts() throws Exception {
        PlatformTransactionManager manager = new JdbcTransactionManager(pool);
        pool.setMaximumPoolSize(4);
        store = storeOf(JdbcStorage.open(pool, manager, DEFAULTS, Clock.systemUTC()), "shop");
        TransactionTemplate second = new TransactionTemplate(manager);
        second.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        AtomicInteger inside = new AtomicInteger();
        CountDownLatch allPassed = new CountDownLatch(8);
        Callable<Integer> call = () -> {
            Transaction transaction = store.begin();
            int together = second.execute(status -> {
                int now = inside.incrementAndGet();
                new JdbcTemplate(pool).execute("select pg_sleep(0.2)");
                inside.decrementAndGet();
                return now;
            });
            allPassed.countDown();
            allPassed.await();
            transaction.rollback();
            return together;
        };

        for (Future<Integer> together : threads.invokeAll(Collections.nCopies(8, call))) {
            assertThat(together.get()).isLessThanOrEqualTo(3);
        }
    }

    @Test
    void thirtyHandlersTakeTurnsOnSevenOfTenConnections() throws Exception {
        openStore(10, null, ofMinutes(1));
        Semaphore mayEnd = new Semaphore(0);
        List<Integer> begun = new CopyOnWriteArrayList<>();
        for (int i = 0; i < 30; i++) {
            int number = i;
            Thread lane = new Thread(() -> {
                Transaction transaction = connected();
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
        Transaction holder = connected();
        try {
            assertThat(threads.submit(() -> catchThrowable(this::connected)).get())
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
            assertThatThrownBy(this::connected)
                    .hasMessageContainingAll("shop-pool", "maximum-pool-size")
                    .hasMessageNotContaining("unavailable");
            assertThatThrownBy(this::stored).hasMessageContaining("shop-pool");
            assertThat(store.isReachable()).isTrue();
            assertThat(FailureRuleRegistry.isTransient(
                            catchThrowable(() -> new JdbcTemplate(pool).execute("select 1"))))
                    .isTrue();
        }
        assertThat(connected().rollback()).isTrue();
    }

    @Test
    void anAbortedCallGivesItsTurnBackAtOnceAndOnlyOnceAndCommitsNothing() throws Exception {
        openStore(4, 1, ofMillis(100));
        JdbcTemplate sql = new JdbcTemplate(pool);
        sql.execute("create table applied (id integer)");
        Settlement settlement = next().build();
        ExecutorService successor = Executors.newSingleThreadExecutor();
        Transaction abandoned = connected();
        try {
            sql.update("insert into applied values (1)");

            threads.submit(abandoned::abort).get();
            Transaction next = successor.submit(this::connected).get();

            assertThatThrownBy(() -> sql.update("insert into applied values (2)"))
                    .isInstanceOf(DataAccessException.class);
            assertThatThrownBy(() -> abandoned.commit(settlement)).isInstanceOf(StoreException.class);
            assertThat(threads.submit(() -> catchThrowable(this::connected)).get())
                    .isInstanceOf(StoreException.class);
            assertThat(successor.submit(() -> next.commit(settlement)).get()).isEqualTo(Commit.DONE);
        } finally {
            abandoned.rollback();
            successor.shutdown();
        }
        assertThat(sql.queryForList("select id from applied")).isEmpty();
    }
}
