package io.messagingfailure.jdbc;

import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Stands in for synchronizations whose callbacks before the commit have run, and passes on only the later ones. */
record AfterCallbacks(List<TransactionSynchronization> delegates) implements TransactionSynchronization {

    private static final Log log = LogFactory.getLog(AfterCallbacks.class);

    /** Runs the {@code beforeCompletion} callbacks of the thread's synchronizations, and takes their place. */
    static void takeOver() {
        registered().callEach("beforeCompletion", TransactionSynchronization::beforeCompletion);
        AfterCallbacks callbacks = registered();
        TransactionSynchronizationManager.clearSynchronization();
        TransactionSynchronizationManager.initSynchronization();
        TransactionSynchronizationManager.registerSynchronization(callbacks);
    }

    private static AfterCallbacks registered() {
        return new AfterCallbacks(TransactionSynchronizationManager.getSynchronizations());
    }

    @Override
    public void suspend() {
        delegates.forEach(TransactionSynchronization::suspend);
    }

    @Override
    public void resume() {
        delegates.forEach(TransactionSynchronization::resume);
    }

    @Override
    public void afterCommit() {
        callEach("afterCommit", TransactionSynchronization::afterCommit);
    }

    @Override
    public void afterCompletion(int status) {
        callEach("afterCompletion", delegate -> delegate.afterCompletion(status));
    }

    /** Logs a failure by its type alone, because its message may quote a payload. */
    private void callEach(String name, Consumer<TransactionSynchronization> callback) {
        for (TransactionSynchronization delegate : delegates) {
            try {
                callback.accept(delegate);
            } catch (Throwable e) {
                log.warn("A transaction's " + name + " callback threw "
                        + e.getClass().getName() + ". That does not change the outcome of the transaction.");
                log.debug("The callback's exception", e);
            }
        }
    }
}
