package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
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
    private final Runnable endTurn;
    private @Nullable Loan loan;
    private volatile boolean aborted;
    private Runnable restoreSession = () -> {};
    private BooleanSupplier intact = () -> true;

    /** Null once it is broken or may be back in the pool. */
    private @Nullable Connection connection;

    private BoundTransaction(Database database, TransactionStatus status, Runnable endTurn, @Nullable Loan loan) {
        this.database = database;
        this.status = status;
        this.endTurn = endTurn;
        this.loan = loan;
    }

    static BoundTransaction begin(Database database, int isolation, Consumer<BoundTransaction> setUp) {
        return begin(database, isolation, () -> {}, setUp);
    }

    /** @param endTurn runs when the transaction has ended or is aborted, or has failed to begin */
    static BoundTransaction begin(
            Database database, int isolation, Runnable endTurn, Consumer<BoundTransaction> setUp) {
        BoundTransaction transaction;
        try {
            database.connections().requireFound();
            transaction = open(database, isolation, endTurn);
        } catch (RuntimeException | Error e) {
            endTurn.run();
            throw e;
        }
        try {
            transaction.attach();
            setUp.accept(transaction);
            return transaction;
        } catch (RuntimeException | Error e) {
            transaction.rollback();
            throw e;
        }
    }

    private static BoundTransaction open(Database database, int isolation, Runnable endTurn) {
        DefaultTransactionDefinition definition =
                new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        definition.setIsolationLevel(isolation);
        Loan loan = null;
        BoundTransaction transaction = null;
        try {
            loan = Loan.offer(database);
            transaction = new BoundTransaction(database, database.manager().getTransaction(definition), endTurn, loan);
            return transaction;
        } catch (RuntimeException e) {
            throw database.connections().failed(e);
        } finally {
            if (loan != null && transaction == null) {
                loan.takeBack();
            }
        }
    }

    private synchronized void attach() {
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
        connection = DataSourceUtils.getConnection(dataSource);
        DataSourceUtils.releaseConnection(connection, dataSource);
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCompletion(int outcome) {
                handBack();
            }
        });
    }

    /** Limits how long this transaction may sit idle and, if given, wait for a lock. */
    void limit(Duration idle, @Nullable Duration lockWait) {
        restoreSession = database.dialect().limit(idle, lockWait);
    }

    /** The same for a handler's transaction. */
    void limitCall(Duration idle) {
        restoreSession = database.dialect().limitCall(idle);
    }

    /** Lets {@link #requireIntact()} notice that the server has rolled the transaction back. */
    void watch() {
        intact = database.dialect().watch();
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
            throw new UnexpectedRollbackException("The transaction is marked rollback-only. An exception that leaves"
                    + " a @Transactional method does that even if it is caught; noRollbackFor prevents it.");
        }
    }

    /** Throws {@link UnexpectedRollbackException} if the server has ended the transaction since it began. */
    void requireIntact() {
        if (aborted) {
            throw new StoreException("The transaction was aborted.", null);
        }
        if (!intact.getAsBoolean()) {
            throw new UnexpectedRollbackException("The database ended the transaction early, after a deadlock whose"
                    + " exception was caught or a statement that commits implicitly.");
        }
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
            if (!status.isCompleted()) {
                limitCompletion();
                database.manager().rollback(status);
            }
            return true;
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
        Connection current = current();
        if (current != null && TransactionSynchronizationManager.isSynchronizationActive()) {
            new NetworkTimeout(current, database.connections().limits().answer()).setForCompletion();
            if (loan != null) {
                loan.ending();
            }
        }
    }

    private void end() {
        detach();
        if (loan != null) {
            loan.takeBack();
            loan = null;
        }
        endTurn.run();
    }

    /** Whether it is still open, on a server that has turned out to be read-only. */
    boolean refusesWrites() {
        try {
            return current() != null && database.dialect().refusesWrites();
        } catch (RuntimeException e) {
            return false;
        }
    }

    boolean isConnected() {
        Connection current = current();
        try {
            return current != null && current.isValid(database.connections().probeSeconds());
        } catch (SQLException e) {
            return false;
        }
    }

    /** The turn ends first, because breaking a connection can take long and its thread may never come back. */
    void abort() {
        aborted = true;
        endTurn.run();
        breakOff();
    }

    private synchronized void breakOff() {
        if (connection == null) {
            return;
        }
        try {
            Connection pooled = DataSourceUtils.getTargetConnection(connection);
            try {
                database.dialect().abort(pooled.unwrap(Connection.class));
            } finally {
                database.connections().pool().evict(pooled);
            }
        } catch (SQLException | RuntimeException e) {
            log.debug("Could not abort the connection", e);
        }
        connection = null;
    }

    private void handBack() {
        try {
            if (current() != null) {
                restoreSession.run();
            }
        } catch (RuntimeException e) {
            log.debug("Could not restore the session's settings, so the connection is given up", e);
            breakOff();
        } finally {
            detach();
        }
    }

    private synchronized @Nullable Connection current() {
        return connection;
    }

    private synchronized void detach() {
        connection = null;
    }
}
