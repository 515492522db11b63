package io.messagingfailure.internal.jdbc;

import org.jspecify.annotations.Nullable;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/**
 * Has a call take its turn before it begins a second transaction, as {@code REQUIRES_NEW} does. Otherwise parallel
 * calls that have no connection yet would take the whole pool that way.
 */
final class InnerTransactions implements TransactionExecutionListener {

    private static final ThreadLocal<@Nullable Lease> CALL = new ThreadLocal<>();

    private InnerTransactions() {}

    static void watch(PlatformTransactionManager transactions) {
        ManagerListeners.addOnce(transactions, InnerTransactions.class, manager -> new InnerTransactions());
    }

    /** The thread's transactions are inside this lease's from now on, until {@link #leave}. */
    static void enter(Lease lease) {
        CALL.set(lease);
    }

    static void leave(Lease lease) {
        if (lease.equals(CALL.get())) {
            CALL.remove();
        }
    }

    @Override
    public void beforeBegin(TransactionExecution transaction) {
        Lease lease = CALL.get();
        if (lease != null && transaction.isNewTransaction()) {
            lease.innerBegins();
        }
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
        if (failure != null) {
            ended(transaction);
        }
    }

    @Override
    public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
        ended(transaction);
    }

    @Override
    public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
        ended(transaction);
    }

    private static void ended(TransactionExecution transaction) {
        Lease lease = CALL.get();
        if (lease != null && transaction.isNewTransaction()) {
            lease.innerEnds();
        }
    }
}
