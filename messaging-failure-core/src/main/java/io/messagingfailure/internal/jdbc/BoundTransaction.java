package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;

/** A Spring transaction on the current thread. Only {@link #abort()} is for other threads. */
final class BoundTransaction {

    private static final Log log = LogFactory.getLog(BoundTransaction.class);

    private final Database database;
    private final TransactionStatus status;
    private final Lease lease;
    private final Runnable unbind;
    private final @Nullable Loan loan;
    private boolean ended;

    private BoundTransaction(
            Database database, TransactionStatus status, Lease lease, Runnable unbind, @Nullable Loan loan) {
        this.database = database;
        this.status = status;
        this.lease = lease;
        this.unbind = unbind;
        this.loan = loan;
    }

    /** Begins a transaction that has its connection from the start. */
    static BoundTransaction begin(Database database, int isolation, Lease lease) {
        return begin(database, isolation, lease, false);
    }

    /** Begins one at the application's isolation level that, where it can, has no connection until its first statement. */
    static BoundTransaction beginLate(Database database, Lease lease) {
        boolean late = database.canLend() || database.lazyJpa();
        return begin(database, TransactionDefinition.ISOLATION_DEFAULT, lease, late);
    }

    private static BoundTransaction begin(Database database, int isolation, Lease lease, boolean late) {
        BoundTransaction transaction;
        try {
            if (!late) {
                lease.takeTurn();
            }
            database.connections().requireFound();
            transaction = open(database, isolation, lease, late);
        } catch (RuntimeException | Error e) {
            lease.end();
            throw e;
        }
        try {
            transaction.attach(late);
            if (late) {
                InnerTransactions.enter(lease);
            }
            return transaction;
        } catch (RuntimeException | Error e) {
            transaction.rollback();
            throw e;
        }
    }

    private static BoundTransaction open(Database database, int isolation, Lease lease, boolean late) {
        DefaultTransactionDefinition definition =
                new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        definition.setIsolationLevel(isolation);
        DataSource dataSource = database.connections().dataSource();
        Runnable unbind = () -> {};
        BoundTransaction transaction = null;
        try {
            Loan loan = late ? null : Loan.offer(database);
            if (loan != null) {
                unbind = loan::takeBack;
            } else if (late && database.canLend()) {
                TransactionSynchronizationManager.bindResource(
                        dataSource, new ConnectionHolder(LateConnection.of(lease, dataSource)));
                unbind = () -> TransactionSynchronizationManager.unbindResourceIfPossible(dataSource);
            }
            transaction =
                    new BoundTransaction(database, database.manager().getTransaction(definition), lease, unbind, loan);
            return transaction;
        } catch (RuntimeException e) {
            throw database.connections().failed(e);
        } finally {
            if (transaction == null) {
                unbind.run();
            }
        }
    }

    private void attach(boolean late) {
        if (loan != null) {
            loan.begun();
        }
        DataSource dataSource = database.connections().dataSource();
        if (!TransactionSynchronizationManager.hasResource(dataSource)
                || !TransactionSynchronizationManager.isSynchronizationActive()) {
            throw new StoreSetupException(
                    "The transactions of " + database.manager().getClass().getName()
                            + " do not include the store's DataSource.",
                    "Use a DataSourceTransactionManager or a JpaTransactionManager for that DataSource, with"
                            + " transaction synchronization on.");
        }
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCompletion(int outcome) {
                lease.restoreSession();
            }
        });
        if (late && !database.lazyJpa()) {
            return;
        }
        Connection connection = DataSourceUtils.getConnection(dataSource);
        DataSourceUtils.releaseConnection(connection, dataSource);
        if (!late || !LazyTarget.offer(lease, connection)) {
            lease.adopt(connection);
        }
    }

    Lease lease() {
        return lease;
    }

    /**
     * Runs all that the application has left to do before the commit: its callbacks and its flush. Afterwards none of
     * its code runs until the commit is over, so it cannot undo the store's statements unnoticed. Left to the
     * transaction manager, a callback that threw a checked exception or a {@code TransactionException} would skip the
     * rollback, and the connection would commit on its way back to the pool.
     */
    void finishApplicationWork() {
        requireNotRollbackOnly();
        TransactionSynchronizationUtils.triggerBeforeCommit(false);
        status.flush();
        AfterCallbacks.takeOver();
        requireNotRollbackOnly();
    }

    private void requireNotRollbackOnly() {
        if (status.isRollbackOnly()) {
            throw new UnexpectedRollbackException(
                    "The transaction is marked rollback-only, as by setRollbackOnly(). An exception that leaves"
                            + " a @Transactional method does that even if it is caught; noRollbackFor prevents it.");
        }
    }

    /** Has it take its connection now, if it has none yet. */
    void connect() {
        if (lease.isAborted()) {
            throw new StoreException("The transaction was aborted.", null);
        }
        lease.requireAvailable();
        if (lease.current() == null) {
            database.sql().withConnection(Connection::isClosed);
        }
    }

    /** Throws {@link UnexpectedRollbackException} if the server has ended the transaction since it began. */
    void requireIntact() {
        connect();
        if (!lease.isIntact()) {
            throw endedEarly();
        }
    }

    static UnexpectedRollbackException endedEarly() {
        return new UnexpectedRollbackException("The database ended the transaction early, after a deadlock whose"
                + " exception was caught or a statement that commits implicitly.");
    }

    /** Whether a statement may commit in the manager's place. JPA may still write when it is asked to commit. */
    boolean mayCommitByStatement() {
        return database.manager() instanceof DataSourceTransactionManager;
    }

    /** Runs the callbacks, and lets the connection go, after a statement has committed and restored the session. */
    void endCommitted() {
        lease.committed();
        try {
            commit();
        } catch (RuntimeException e) {
            log.debug("Could not end a transaction that has committed", e);
        }
    }

    /** Inserts what the application has sent to the outbox. */
    void writeSends() {
        PendingSends.writeCurrent(database);
    }

    /** Throws now what the commit would throw for a deferred constraint. */
    void checkDeferredConstraints() {
        database.dialect().checkDeferredConstraints();
    }

    /** Runs {@code work} and commits, or rolls back if it throws. */
    <T> T complete(Supplier<T> work) {
        try {
            T result = work.get();
            commit();
            return result;
        } finally {
            rollback();
        }
    }

    void commit() {
        try {
            limitCompletion();
            database.manager().commit(status);
        } catch (RuntimeException e) {
            throw database.connections().failed(e);
        } finally {
            end();
        }
    }

    /** Rolls back unless the transaction is over. It never throws, but returns false if that failed. */
    boolean rollback() {
        try {
            if (status.isCompleted()) {
                return true;
            }
            limitCompletion();
            database.manager().rollback(status);
            return !lease.isAborted();
        } catch (Throwable e) {
            if (e instanceof RuntimeException failure) {
                database.connections().failed(failure);
            }
            log.debug("Could not roll back", e);
            return false;
        } finally {
            end();
        }
    }

    private void limitCompletion() {
        Connection current = lease.current();
        if (current != null && TransactionSynchronizationManager.isSynchronizationActive()) {
            new NetworkTimeout(current, database.connections().limits().answer()).setForCompletion();
            if (loan != null) {
                loan.ending();
            }
        }
    }

    private void end() {
        if (!ended) {
            ended = true;
            InnerTransactions.leave(lease);
            lease.detach();
            unbind.run();
            lease.end();
        }
    }

    /** Whether it is still open, on a server that has turned out to be read-only. Only a rollback may follow. */
    boolean refusesWrites() {
        Connection current = lease.current();
        try {
            if (current == null || !database.dialect().refusesWrites(current)) {
                return false;
            }
        } catch (RuntimeException e) {
            // The rollback finds the same, and says so.
            return false;
        }
        lease.giveUp(SqlErrors.explain("run a call", SqlErrors.readOnly()));
        return true;
    }

    /** Whether it has had a connection, and that no longer works. */
    boolean hasLostConnection() {
        Connection current = lease.current();
        try {
            return lease.isAborted()
                    || (current != null
                            && !current.isValid(database.connections().probeSeconds()));
        } catch (SQLException e) {
            return true;
        }
    }

    void abort() {
        lease.abort();
    }
}
