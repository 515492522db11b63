package io.messagingfailure.internal.jdbc;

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
    private static final int PROBE_SECONDS = 5;

    private final Database database;
    private final TransactionStatus status;
    private Runnable restoreSession = () -> {};
    private BooleanSupplier intact = () -> true;

    /** Null once it is broken or may be back in the pool. */
    private @Nullable Connection connection;

    private BoundTransaction(Database database, TransactionStatus status) {
        this.database = database;
        this.status = status;
    }

    static BoundTransaction begin(Database database, int isolation, Consumer<BoundTransaction> setUp) {
        DefaultTransactionDefinition definition =
                new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        definition.setIsolationLevel(isolation);
        BoundTransaction transaction =
                new BoundTransaction(database, database.manager().getTransaction(definition));
        try {
            transaction.attach();
            setUp.accept(transaction);
            return transaction;
        } catch (RuntimeException | Error e) {
            transaction.rollback();
            throw e;
        }
    }

    private synchronized void attach() {
        DataSource dataSource = database.dataSource();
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
            database.manager().commit(status);
        } finally {
            detach();
        }
    }

    /** Rolls back unless the transaction is over. It never throws, but returns false if that failed. */
    boolean rollback() {
        try {
            if (!status.isCompleted()) {
                database.manager().rollback(status);
            }
            return true;
        } catch (Throwable e) {
            log.debug("Could not roll back", e);
            return false;
        } finally {
            detach();
        }
    }

    boolean isConnected() {
        Connection current = current();
        try {
            return current != null && current.isValid(PROBE_SECONDS);
        } catch (SQLException e) {
            return false;
        }
    }

    synchronized void abort() {
        if (connection != null) {
            BrokenConnections.breakOff(database, connection);
            connection = null;
        }
    }

    private void handBack() {
        try {
            if (current() != null) {
                restoreSession.run();
            }
        } catch (RuntimeException e) {
            log.debug("Could not restore the session's settings, so the connection is given up", e);
            abort();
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
