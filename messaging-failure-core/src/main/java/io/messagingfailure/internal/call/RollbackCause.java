package io.messagingfailure.internal.call;

import io.messagingfailure.internal.port.CaughtException;
import io.messagingfailure.internal.port.Failures;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Remembers, during one call, the exception that made a transaction rollback-only. Spring itself does not. */
final class RollbackCause implements AutoCloseable {

    private static final ThreadLocal<@Nullable RollbackCause> CURRENT = new ThreadLocal<>();

    /** That of the transaction that ended last, among those that had one. */
    private @Nullable Throwable last;

    private RollbackCause() {}

    static RollbackCause ofThisThread() {
        RollbackCause cause = new RollbackCause();
        CURRENT.set(cause);
        return cause;
    }

    /** Whether this thread is in a call, and in a transaction that a method could join. */
    static boolean isWanted() {
        return CURRENT.get() != null && TransactionSynchronizationManager.isActualTransactionActive();
    }

    /** The exception has left a method that joined the current transaction. Only the first one counts. */
    static void note(Throwable exception) {
        RollbackCause call = CURRENT.get();
        if (call != null
                && TransactionSynchronizationManager.isSynchronizationActive()
                && TransactionSynchronizationManager.getSynchronizations().stream()
                        .noneMatch(Note.class::isInstance)) {
            TransactionSynchronizationManager.registerSynchronization(new Note(call, exception));
        }
    }

    /** Adds the exception to a failure that only says that the transaction was rollback-only, and forgets it. */
    void explain(@Nullable Throwable failure) {
        Throwable caught = last;
        last = null;
        if (caught != null && failure != null) {
            List<Throwable> chain = Failures.chain(failure);
            if (chain.get(chain.size() - 1) instanceof UnexpectedRollbackException bare && !chain.contains(caught)) {
                bare.addSuppressed(new CaughtException(caught));
            }
        }
    }

    @Override
    public void close() {
        CURRENT.remove();
    }

    /** As a synchronization, it stays with its transaction while an inner one runs. */
    private record Note(RollbackCause call, Throwable exception) implements TransactionSynchronization {
        @Override
        public void afterCompletion(int status) {
            call.last = exception;
        }
    }
}
