package io.messagingfailure.internal.kafka.handler;

import io.messagingfailure.internal.port.Output;
import java.util.LinkedHashSet;
import java.util.Set;
import org.springframework.kafka.core.KafkaResourceHolder;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The Kafka transactions that a transactional {@code KafkaTemplate} begins during a call. Left to spring-kafka they
 * would commit after the position, when a failure can no longer make the call run again.
 */
public final class KafkaOutput implements Output, TransactionSynchronization {

    private final Set<KafkaResourceHolder<?, ?>> transactions = new LinkedHashSet<>();

    private KafkaOutput() {}

    /** Joins the lane's transaction, if the call has one. */
    public static void register() {
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationManager.registerSynchronization(new KafkaOutput());
        }
    }

    /** It comes before spring-kafka's synchronization, which unbinds its transaction in {@code beforeCompletion}. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    /** Sends what is buffered before the store locks the position. */
    @Override
    public void beforeCommit(boolean readOnly) {
        collect();
        transactions.forEach(transaction -> transaction.getProducer().flush());
    }

    @Override
    public void beforeCompletion() {
        collect();
    }

    @Override
    public boolean isPending() {
        collect();
        return !transactions.isEmpty();
    }

    @Override
    public void commit() {
        transactions.forEach(KafkaResourceHolder::commit);
    }

    private void collect() {
        for (Object resource :
                TransactionSynchronizationManager.getResourceMap().values()) {
            if (resource instanceof KafkaResourceHolder<?, ?> transaction) {
                transactions.add(transaction);
            }
        }
    }
}
