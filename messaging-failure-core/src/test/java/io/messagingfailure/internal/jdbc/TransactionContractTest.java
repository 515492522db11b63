package io.messagingfailure.internal.jdbc;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;
import static org.springframework.transaction.support.TransactionSynchronizationManager.registerSynchronization;

import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.port.Transaction;
import io.messagingfailure.support.TestDatabase;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionTemplate;

class TransactionContractTest extends StoreContract {

    @Test
    void aRollbackOnlyTransactionIsRefused() {
        assertThat(refusal(() -> new TransactionTemplate(new DataSourceTransactionManager(pool))
                        .executeWithoutResult(inner -> inner.setRollbackOnly())))
                .isInstanceOf(UnexpectedRollbackException.class);
    }

    @Test
    void aSwallowedSqlErrorIsRefusedWhereItKillsTheTransaction() {
        if (kind.isMariaDbServer()) {
            handlerSql.execute("set session lc_messages = 'de_DE'");
        }
        Runnable swallow = () -> registerSynchronization(new TransactionSynchronization() {
            @Override
            public void beforeCompletion() {
                assertThat(catchThrowable(() -> apply(1))).isInstanceOf(DuplicateKeyException.class);
            }
        });

        if (kind == TestDatabase.POSTGRESQL) {
            assertThat(refusal(swallow))
                    .rootCause()
                    .isInstanceOfSatisfying(
                            SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo("23505"));
        } else {
            assertThat(call(() -> {
                        apply(1);
                        swallow.run();
                    }))
                    .isEqualTo(Commit.DONE);
            assertThat(count("applied")).isOne();
        }
    }

    @Test
    void aSwallowedDeadlockIsRefused() throws Exception {
        if (kind.isMariaDbServer()) {
            handlerSql.execute("set session lc_messages = 'de_DE'");
        }
        outside.execute("create table locks (id integer primary key, n integer)");
        outside.execute("insert into locks values (1, 0), (2, 0), (3, 0), (4, 0), (5, 0), (6, 0), (7, 0), (8, 0)");
        AtomicReference<Throwable> swallowed = new AtomicReference<>();
        try (Connection rival = database.dataSource().getConnection();
                Statement statement = rival.createStatement()) {
            // The handler must be the victim: InnoDB picks the smaller transaction, H2 the younger, and PostgreSQL
            // the one whose check comes first.
            if (kind == TestDatabase.POSTGRESQL) {
                statement.execute("set deadlock_timeout = '1min'");
            }
            rival.setAutoCommit(false);
            statement.executeUpdate("update locks set n = 1 where id >= 2");

            Throwable cause = refusal(() -> {
                handlerSql.update("update locks set n = 2 where id = 1");
                Future<Integer> blocked =
                        threads.submit(() -> statement.executeUpdate("update locks set n = 1 where id = 1"));
                await().pollDelay(ofMillis(300)).until(() -> !blocked.isDone());
                swallowed.set(catchThrowable(() -> handlerSql.update("update locks set n = 2 where id = 2")));
                if (kind != TestDatabase.POSTGRESQL) {
                    apply(2);
                }
            });

            assertThat(SqlErrors.summary(swallowed.get())).startsWith("SQL state 40");
            assertThat(cause).isInstanceOf(UnexpectedRollbackException.class);
        }
    }

    @Test
    void whateverABeforeCommitCallbackThrowsRollsBack() {
        for (Throwable thrown : List.of(
                new IllegalStateException(),
                new OutOfMemoryError(),
                new TransactionSystemException("from another transaction"),
                new SQLException("another database is down", "08006"))) {
            assertThat(refusal(() -> registerSynchronization(new TransactionSynchronization() {
                        @Override
                        public void beforeCommit(boolean readOnly) {
                            TransactionContractTest.<RuntimeException>throwUnchecked(thrown);
                        }
                    })))
                    .isSameAs(thrown);
        }
    }

    @Test
    void eachCallbackRunsOnceAndAFailureAfterTheCommitChangesNothing() {
        List<String> calls = new ArrayList<>();

        Commit commit = call(() -> registerSynchronization(new TransactionSynchronization() {
            @Override
            public void beforeCommit(boolean readOnly) {
                apply(1);
                calls.add("beforeCommit");
            }

            @Override
            public void beforeCompletion() {
                calls.add("beforeCompletion");
            }

            @Override
            public void afterCommit() {
                calls.add("afterCommit " + count("applied"));
                throw new NoClassDefFoundError();
            }

            @Override
            public void afterCompletion(int status) {
                calls.add("afterCompletion " + status);
            }
        }));

        assertThat(commit).isEqualTo(Commit.DONE);
        assertThat(calls).containsExactly("beforeCommit", "beforeCompletion", "afterCommit 1", "afterCompletion 0");
    }

    @Test
    void aCommitThatThrowsIsJudgedByThePosition() {
        Positions rival = otherInstance().positions("shop");
        SQLException lost = new SQLException(SECRET, "08006", new SocketTimeoutException());

        failNextCommit(Connection::commit, lost);
        assertThat(call(() -> {})).isEqualTo(Commit.DONE);

        failNextCommit(Connection::rollback, new SQLException(SECRET, "23505"));
        assertThat(refusal(() -> {})).hasRootCauseMessage(SECRET);

        failNextCommit(Connection::rollback, new SQLException(SECRET, "23505"));
        assertThatThrownBy(() -> settle(next())).isInstanceOf(StoreException.class);

        failNextCommit(Connection::rollback, lost);
        assertThat(call(() -> {}))
                .isInstanceOfSatisfying(
                        Commit.Refused.class,
                        refused -> assertThat(refused.connectionLost()).isTrue());
        failNextCommit(Connection::rollback, lost);
        assertThatThrownBy(() -> settle(next()))
                .isInstanceOf(StoreException.class)
                .hasMessageNotContaining(SECRET);

        failNextCommit(
                connection -> {
                    connection.rollback();
                    claim(rival, ORDERS, "rival");
                },
                lost);
        assertThat(call(() -> {})).isInstanceOf(Commit.Unknown.class);
    }

    @Test
    void aCommitThatThrowsUnderASharedFenceIsJudgedByItsRows() {
        Positions rival = otherInstance().positions("shop");
        SQLException lost = new SQLException(SECRET, "08006", new SocketTimeoutException());
        settle(next().insert(waiting(1), waiting(2)));
        Settlement first = ended(waiting(1)).build();
        Settlement second = ended(waiting(2)).build();

        failNextCommit(Connection::commit, lost);
        assertThat(store.begin().commit(first)).isEqualTo(Commit.DONE);
        failNextCommit(Connection::rollback, lost);
        assertThat(store.begin().commit(second)).isInstanceOf(Commit.Refused.class);
        failNextCommit(
                connection -> {
                    connection.rollback();
                    claim(rival, ORDERS, "rival");
                },
                lost);
        assertThat(store.begin().commit(second)).isInstanceOf(Commit.Unknown.class);
    }

    @Test
    void aMissingInboxIsTheStoresTrouble() {
        outside.execute("alter table messaging_inbox rename to away");
        Settlement settlement = next().insert(waiting(1)).build();
        Transaction transaction = store.begin();
        apply(1);

        assertThatThrownBy(() -> transaction.commit(settlement))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("table is missing");
        assertThat(count("applied")).isZero();
        assertThat(store.isReachable()).isTrue();
    }

    @Test
    void abortFreesTheLocksAndThePoolLendsAnotherConnection() throws Exception {
        Settlement settlement = next().build();
        Transaction transaction = store.begin();
        apply(1);

        threads.submit(transaction::abort).get();

        outside.update("insert into applied values (1, 1)");
        assertThatThrownBy(() -> transaction.commit(settlement)).isInstanceOf(StoreException.class);
        transaction.rollback();
        assertThat(call(() -> {
                    transaction.abort();
                    apply(2);
                }))
                .isEqualTo(Commit.DONE);
    }

    @Test
    void abortEndsAStatementThatHangs() throws Exception {
        String hang = switch (kind) {
            case H2 -> "select sum(rand()) from system_range(1, 100000000000)";
            case POSTGRESQL -> "select pg_sleep(100)";
            case MARIADB, MYSQL_DRIVER -> "select sleep(100)";
        };
        Transaction transaction = store.begin();
        apply(1);
        Future<?> aborted = CompletableFuture.runAsync(
                transaction::abort, CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS, threads));

        assertThatThrownBy(() -> handlerSql.execute(hang)).isInstanceOf(DataAccessException.class);
        transaction.rollback();
        aborted.get();

        assertThat(call(() -> apply(1))).isEqualTo(Commit.DONE);
    }

    private Commit call(Runnable handler) {
        Settlement settlement = next().build();
        Transaction transaction = store.begin();
        try {
            handler.run();
            return transaction.commit(settlement);
        } finally {
            transaction.rollback();
        }
    }

    /** Runs a handler that writes a row first, and checks that the commit is refused and nothing stays. */
    private Throwable refusal(Runnable handler) {
        Position before = stored();
        Commit commit = call(() -> {
            apply(1);
            handler.run();
        });
        assertThat(commit).isInstanceOf(Commit.Refused.class);
        assertThat(count("applied")).isZero();
        assertThat(stored()).isEqualTo(before);
        return ((Commit.Refused) commit).cause();
    }

    private interface Ending {
        void end(Connection connection) throws SQLException;
    }

    /** Opens the store anew, on connections whose first commit does {@code ending} and then throws. */
    private void failNextCommit(Ending ending, SQLException failure) {
        AtomicBoolean armed = new AtomicBoolean(true);
        DataSource faulty = new DelegatingDataSource(pool) {
            @Override
            public Connection getConnection() throws SQLException {
                Connection real = super.getConnection();
                return (Connection) Proxy.newProxyInstance(
                        getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                            if (method.getName().equals("commit") && armed.getAndSet(false)) {
                                ending.end(real);
                                throw failure;
                            }
                            if (method.getName().equals("prepareStatement")
                                    && arguments[0].toString().contains("commit")
                                    && armed.getAndSet(false)) {
                                String withoutCommit = arguments[0]
                                        .toString()
                                        .replaceFirst("commit;.*", "end")
                                        .replaceFirst("commit$", "");
                                return endingAfter(
                                        real.prepareStatement(withoutCommit), () -> ending.end(real), failure);
                            }
                            return passOn(real, method, arguments);
                        });
            }
        };
        use(open(faulty, DEFAULTS));
        handlerSql.setDataSource(faulty);
    }

    /** Stands in for statements with which the commit travels. */
    private static Object endingAfter(PreparedStatement real, Executable ending, SQLException failure) {
        return Proxy.newProxyInstance(
                TransactionContractTest.class.getClassLoader(),
                new Class<?>[] {PreparedStatement.class},
                (proxy, method, arguments) -> {
                    Object result = passOn(real, method, arguments);
                    if (method.getName().equals("execute")) {
                        ending.execute();
                        throw failure;
                    }
                    return result;
                });
    }

    private static Object passOn(Object real, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(real, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    /** Throws as Kotlin code may. */
    @SuppressWarnings("unchecked")
    private static <E extends Throwable> void throwUnchecked(Throwable thrown) throws E {
        throw (E) thrown;
    }
}
