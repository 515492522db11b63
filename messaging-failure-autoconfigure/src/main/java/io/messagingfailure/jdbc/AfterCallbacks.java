package io.messagingfailure.jdbc;

import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;

/** Stands in for synchronizations whose callbacks before the commit have run, and passes on only the later ones. */
record AfterCallbacks(List<TransactionSynchronization> delegates) implements TransactionSynchronization {

    private static final Log log = LogFactory.getLog(AfterCallbacks.class);

    static void replaceRegistered() {
        AfterCallbacks callbacks = new AfterCallbacks(TransactionSynchronizationManager.getSynchronizations());
        TransactionSynchronizationManager.clearSynchronization();
        TransactionSynchronizationManager.initSynchronization();
        TransactionSynchronizationManager.registerSynchronization(callbacks);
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
        for (TransactionSynchronization delegate : delegates) {
            try {
                delegate.afterCommit();
            } catch (Throwable e) {
                log.warn("An afterCommit callback threw " + e.getClass().getName()
                        + ". The transaction has committed, so its messages do not run again.");
                log.debug("The afterCommit callback's exception", e);
            }
        }
    }

    @Override
    public void afterCompletion(int status) {
        TransactionSynchronizationUtils.invokeAfterCompletion(delegates, status);
    }
}
