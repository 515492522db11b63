package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.StoreContract.DEFAULTS;
import static io.messagingfailure.internal.jdbc.StoreContract.open;
import static io.messagingfailure.internal.jdbc.StoreContract.storeOf;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.zaxxer.hikari.HikariDataSource;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.Output;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.Transaction;
import io.messagingfailure.support.TestDatabase;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Workers that settle under a shared fence, beside their lane and a claim. */
@Timeout(60)
@Execution(CONCURRENT)
class ParallelCallsTest extends StoreFixture {

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private HikariDataSource pool;
    private JdbcTemplate sql;

    static Stream<Arguments> pools() {
        return TestDatabase.available().stream()
                .flatMap(kind -> (kind == TestDatabase.MYSQL_DRIVER
                                ? Stream.of("REPEATABLE_READ")
                                : Stream.of("READ_COMMITTED", "REPEATABLE_READ", "SERIALIZABLE"))
                        .map(isolation -> Arguments.of(kind, isolation)));
    }

    @AfterEach
    void close() {
        threads.shutdownNow();
        pool.close();
    }

    @ParameterizedTest
    @MethodSource("pools")
    void workersRunBesideTheLaneAndNoneCommitsAfterAClaim(TestDatabase kind, String isolation) throws Exception {
        openStore(kind, isolation);
        settle(next().insert(
                        IntStream.range(0, 44).mapToObj(StoreFixture::waiting).toArray(InboxRow[]::new)));
        Position mine = stored();

        manyWorkersCommitBesideTheLaneAndItsMoves(mine);

        Transaction older = store.begin();
        sql.queryForList("select id from unwritten");
        threads.submit(() -> settle(next())).get();
        assertThat(older.commit(ending(mine, 40)))
                .as("a call that is older than the position")
                .isEqualTo(Commit.DONE);

        Transaction stale = store.begin();
        try {
            sql.queryForList("select id from unwritten");
            aClaimWaitsForACheckedCallButAWorkerDoesNot(kind, mine);
            assertThat(stale.commit(ending(mine, 43))).isEqualTo(Commit.FENCED);
        } finally {
            stale.rollback();
        }
        assertThat(scan()).extracting(InboxEntry::seq).containsExactly(43L);
    }

    private void openStore(TestDatabase kind, String isolation) {
        pool = kind.create().pool(8);
        pool.setTransactionIsolation("TRANSACTION_" + isolation);
        if (kind.isMariaDbServer()) {
            // It is the default since MariaDB 11.6.
            pool.setConnectionInitSql("set session innodb_snapshot_isolation = on");
            pool.addDataSourceProperty("useServerPrepStmts", "" + isolation.equals("REPEATABLE_READ"));
        }
        JdbcStorage storage = open(pool, DEFAULTS);
        store = storeOf(storage, "shop");
        positions = storage.positions("shop");
        claim(positions, ORDERS, "me");
        sql = new JdbcTemplate(pool);
        sql.execute("create table applied (id integer)");
        sql.execute("create table unwritten (id integer)");
    }

    private static Settlement ending(Position position, int seq) {
        return new Changes(position).delete(waiting(seq)).shared().build();
    }

    private void manyWorkersCommitBesideTheLaneAndItsMoves(Position mine) throws Exception {
        List<Future<Commit>> calls = IntStream.range(0, 40)
                .mapToObj(seq -> threads.submit(() -> {
                    Transaction transaction = store.begin();
                    sql.update("insert into applied values (?)", seq);
                    return transaction.commit(ending(mine, seq));
                }))
                .toList();
        for (int seq = 100; seq < 103; seq++) {
            assertThat(deadLetter(failed(seq))).hasSize(1);
        }
        for (Future<Commit> call : calls) {
            assertThat(call.get()).isEqualTo(Commit.DONE);
        }
        assertThat(sql.queryForList("select id from applied")).hasSize(40).doesNotHaveDuplicates();
    }

    private void aClaimWaitsForACheckedCallButAWorkerDoesNot(TestDatabase kind, Position mine) throws Exception {
        HeldOutput output = new HeldOutput();
        Future<Commit> checked = threads.submit(() -> {
            Transaction transaction = store.begin();
            TransactionSynchronizationManager.registerSynchronization(output);
            return transaction.commit(ending(mine, 41));
        });
        assertThat(output.reached.await(10, TimeUnit.SECONDS)).isTrue();
        assertThat(threads.submit(() -> store.settle(ending(mine, 42))).get()).isEqualTo(Commit.DONE);
        if (kind == TestDatabase.POSTGRESQL) {
            threads.submit(() -> settle(next())).get();
        }
        Future<Position> claimed = threads.submit(() -> claim(positions, ORDERS, "rival"));
        await().pollDelay(ofMillis(150)).until(() -> !claimed.isDone());
        output.mayGoOn.release();
        assertThat(checked.get()).isEqualTo(Commit.DONE);
        assertThat(claimed.get().owner()).isEqualTo("rival");
    }

    /** Holds a call between its fence and its commit. */
    private static final class HeldOutput implements Output, TransactionSynchronization {

        final CountDownLatch reached = new CountDownLatch(1);
        final Semaphore mayGoOn = new Semaphore(0);

        @Override
        public boolean isPending() {
            return true;
        }

        @Override
        public void commit() {
            reached.countDown();
            mayGoOn.acquireUninterruptibly();
        }
    }
}
