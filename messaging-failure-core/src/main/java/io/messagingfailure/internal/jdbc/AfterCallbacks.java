package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.Output;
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
        registered().callEach("beforeCompletion", TransactionSynchronization::beforeCompletion, log::warn);
        AfterCallbacks callbacks = registered();
        TransactionSynchronizationManager.clearSynchronization();
        TransactionSynchronizationManager.initSynchronization();
        TransactionSynchronizationManager.registerSynchronization(callbacks);
    }

    /** The outputs that have something to commit, among the synchronizations that were taken over. */
    static List<Output> pendingOutputs() {
        return TransactionSynchronizationManager.getSynchronizations().stream()
                .filter(AfterCallbacks.class::isInstance)
                .flatMap(callbacks -> ((AfterCallbacks) callbacks).delegates.stream())
                .filter(Output.class::isInstance)
                .map(Output.class::cast)
                .filter(Output::isPending)
                .toList();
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
        callEach("afterCommit", TransactionSynchronization::afterCommit, log::error);
    }

    @Override
    public void afterCompletion(int status) {
        callEach(
                "afterCompletion",
                delegate -> delegate.afterCompletion(status),
                status == STATUS_COMMITTED ? log::error : log::warn);
    }

    /** Logs a failure by its type alone, because its message may quote a payload. */
    private void callEach(String name, Consumer<TransactionSynchronization> callback, Consumer<String> report) {
        for (TransactionSynchronization delegate : delegates) {
            try {
                callback.accept(delegate);
            } catch (Throwable e) {
                report.accept("A transaction's " + name + " callback threw "
                        + e.getClass().getName()
                        + ". The callback is not run again, and the outcome of the transaction stands.");
                log.debug("The callback's exception", e);
            }
        }
    }
}
