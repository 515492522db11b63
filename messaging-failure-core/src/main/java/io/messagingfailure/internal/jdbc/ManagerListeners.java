package io.messagingfailure.internal.jdbc;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecutionListener;

/** Adds the store's listeners to a transaction manager, which may be in use already. */
final class ManagerListeners {

    private ManagerListeners() {}

    /** Does nothing if the bean is no transaction manager, or has a listener of this type. */
    static <L extends TransactionExecutionListener> void addOnce(
            Object bean, Class<L> type, Function<ConfigurableTransactionManager, L> listener) {
        if (bean instanceof ConfigurableTransactionManager manager
                && manager.getTransactionExecutionListeners().stream().noneMatch(type::isInstance)) {
            List<TransactionExecutionListener> listeners =
                    new CopyOnWriteArrayList<>(manager.getTransactionExecutionListeners());
            listeners.add(listener.apply(manager));
            manager.setTransactionExecutionListeners(listeners);
        }
    }
}
