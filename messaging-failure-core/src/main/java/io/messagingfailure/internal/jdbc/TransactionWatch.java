package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.OutboxUnavailableException;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionStatus;
import org.springframework.util.function.SingletonSupplier;

/**
 * Gives each transaction of a manager its {@link PendingSends}. A synchronization that the first send registered would
 * not do. It would miss the commit if that send came from a {@code beforeCommit} callback, could not tell that it came
 * from an {@code afterCommit} callback, and could not make JPA flush.
 */
public final class TransactionWatch implements TransactionExecutionListener {

    private final Supplier<Optional<Object>> dataSource;

    /** JPA's manager finds its {@code DataSource} only when it is initialized. */
    private TransactionWatch(ConfigurableTransactionManager manager) {
        this.dataSource = SingletonSupplier.of(() -> {
            BeanWrapper properties = PropertyAccessorFactory.forBeanPropertyAccess(manager);
            return Optional.ofNullable(
                    properties.isReadableProperty("dataSource") ? properties.getPropertyValue("dataSource") : null);
        });
    }

    /** Does nothing if the bean is no transaction manager, or is watched already. */
    public static void watch(Object bean) {
        ManagerListeners.addOnce(bean, TransactionWatch.class, TransactionWatch::new);
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
        if (failure == null && transaction.isNewTransaction()) {
            dataSource.get().ifPresent(source -> PendingSends.begin(source, transaction));
        }
    }

    /** Spring calls it after every synchronization, just before the commit. */
    @Override
    public void beforeCommit(TransactionExecution transaction) {
        PendingSends sends = sendsOf(transaction);
        if (sends == null) {
            return;
        }
        try {
            if (!sends.isEmpty() && transaction instanceof TransactionStatus status) {
                status.flush();
            }
            write(sends);
        } catch (TransactionException e) {
            // Spring does not roll back after one of these, and the connection would commit without the records.
            throw new IllegalStateException("The transaction failed before the outbox's records were stored", e);
        }
    }

    /** PostgreSQL refuses the insert after a failed statement of the application's, which is no fault of the outbox. */
    private static void write(PendingSends sends) {
        try {
            sends.write();
        } catch (DataAccessException e) {
            if (SqlErrors.isAfterEarlierError(e)) {
                throw e;
            }
            throw new OutboxUnavailableException(
                    String.valueOf(SqlErrors.explain("write to the outbox", e).getMessage()), e);
        }
    }

    @Override
    public void beforeRollback(TransactionExecution transaction) {
        PendingSends sends = sendsOf(transaction);
        if (sends != null) {
            sends.close();
        }
    }

    private @Nullable PendingSends sendsOf(TransactionExecution transaction) {
        return dataSource
                .get()
                .map(PendingSends::current)
                .filter(sends -> sends.belongTo(transaction))
                .orElse(null);
    }
}
