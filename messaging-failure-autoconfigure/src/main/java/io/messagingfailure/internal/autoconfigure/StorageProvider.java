package io.messagingfailure.internal.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.autoconfigure.properties.MessagingProperties;
import io.messagingfailure.internal.jdbc.ConnectionLimits;
import io.messagingfailure.internal.jdbc.JdbcSettings;
import io.messagingfailure.internal.jdbc.JdbcStorage;
import io.messagingfailure.internal.jdbc.StoreSetupException;
import io.messagingfailure.internal.jdbc.TransactionWatch;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.port.Threads;
import io.messagingfailure.internal.runtime.LaneDriver;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.beans.factory.BeanNotOfRequiredTypeException;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Chooses the store's {@code DataSource} and transaction manager, and opens the store when it is first needed. An
 * application with no handler therefore opens no connection, and one whose database is down can start and wait for it.
 */
final class StorageProvider implements Supplier<JdbcStorage> {

    private static final Log log = LogFactory.getLog(StorageProvider.class);

    private final ListableBeanFactory beans;
    private final MessagingProperties.Jdbc properties;
    private volatile @Nullable JdbcStorage storage;
    private volatile boolean hasHandlers;

    StorageProvider(ListableBeanFactory beans, MessagingProperties.Jdbc properties) {
        this.beans = beans;
        this.properties = properties;
    }

    /** The time of the store and of everything that writes to it. */
    Clock clock() {
        LaneDriver driver = beans.getBeanProvider(LaneDriver.class).getIfAvailable();
        return driver == null ? Clock.systemUTC() : driver.clock();
    }

    /**
     * Opens the store for the application's handlers, which alone may upgrade the tables. It fails for every fault of
     * the set-up, but not for a database that cannot be reached.
     */
    void openAtStartUp() {
        hasHandlers = true;
        openOrWait("The handlers wait for their database. ");
    }

    /** The same for an application that uses the outbox, with handlers or without. */
    void openForOutbox() {
        if (!hasHandlers) {
            openOrWait("The outbox waits for its database. ");
        }
    }

    private void openOrWait(String waiting) {
        try {
            open();
        } catch (StoreSetupException e) {
            if (!e.isOutage()) {
                throw new InvalidSetupException(String.valueOf(e.getMessage()), e.action(), e);
            }
            log.error(waiting + e.getMessage() + " " + e.action());
        }
    }

    /** @throws StoreException if the store cannot be opened now */
    @Override
    public JdbcStorage get() {
        JdbcStorage opened = storage;
        try {
            return opened != null ? opened : open();
        } catch (StoreSetupException e) {
            throw new StoreException(e.getMessage() + " " + e.action(), e);
        } catch (InvalidSetupException e) {
            throw new StoreException(String.valueOf(e.getMessage()), e);
        }
    }

    /** Whether a {@code @Transactional} with this qualifier works on the store's {@code DataSource}. */
    boolean isManagedBy(@Nullable String qualifier) {
        String name = nameOrNull(qualifier);
        PlatformTransactionManager manager = name == null
                ? beans.getBeanProvider(PlatformTransactionManager.class).getIfUnique()
                : BeanFactoryAnnotationUtils.qualifiedBeanOfType(beans, PlatformTransactionManager.class, name);
        return manager == null || isManagedBy(manager);
    }

    /** Transactions on the store's {@code DataSource}, in which the outbox can send. */
    TransactionOperations transactions() {
        PlatformTransactionManager manager = transactionManager(dataSource());
        TransactionWatch.watch(manager);
        return new TransactionTemplate(manager);
    }

    boolean isManagedBy(PlatformTransactionManager manager) {
        return manages(manager, dataSource());
    }

    /** Names the setting without which each of a handler's parallel calls holds a connection from its start. */
    void adviseOnParallelCalls(String handler) {
        DataSource dataSource = dataSource();
        if (!JdbcStorage.connectsLate(dataSource, transactionManager(dataSource))) {
            log.warn("With JPA, each call of handler '" + handler + "' holds a connection from its start, so the pool"
                    + " limits its parallelism. Set spring.datasource.connection-fetch=lazy (Spring Boot 4.2), or wrap"
                    + " the DataSource in a LazyConnectionDataSourceProxy.");
        }
    }

    private JdbcStorage open() {
        DataSource dataSource = dataSource();
        PlatformTransactionManager transactionManager = transactionManager(dataSource);
        Clock clock = clock();
        synchronized (this) {
            if (storage == null) {
                boolean initialize = properties.getInitializeSchema() == MessagingProperties.InitializeSchema.ALWAYS;
                String schema = nameOrNull(properties.getSchema());
                JdbcSettings settings = new JdbcSettings(
                        properties.getTablePrefix(), schema, initialize, properties.isAllowInMemory(), limits());
                storage = outsideTransaction(() -> hasHandlers
                        ? JdbcStorage.open(dataSource, transactionManager, settings, clock)
                        : JdbcStorage.openWithoutUpgrade(dataSource, transactionManager, settings, clock));
            }
            return storage;
        }
    }

    /** Looking for a table that is missing would end a transaction on PostgreSQL, so another thread does it. */
    private static JdbcStorage outsideTransaction(Supplier<JdbcStorage> open) {
        if (!TransactionSynchronizationManager.isSynchronizationActive()) {
            return open.get();
        }
        try {
            return CompletableFuture.supplyAsync(
                            open,
                            work -> Threads.detached("messaging-open", work).start())
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    private ConnectionLimits limits() {
        Integer max = properties.getMaxConnections();
        if (max != null && max < 1) {
            throw new InvalidSetupException(
                    "messaging.jdbc.max-connections is " + max + ".", "Set it to 1 or more, or remove it.");
        }
        return ConnectionLimits.of(max);
    }

    private static @Nullable String nameOrNull(@Nullable String property) {
        return property == null || property.isBlank() ? null : property.strip();
    }

    private DataSource dataSource() {
        String name = nameOrNull(properties.getDataSource());
        try {
            return name == null ? beans.getBean(DataSource.class) : beans.getBean(name, DataSource.class);
        } catch (NoSuchBeanDefinitionException | BeanNotOfRequiredTypeException e) {
            List<String> names = List.of(beans.getBeanNamesForType(DataSource.class));
            throw new InvalidSetupException(
                    "Handlers and the outbox keep their rows in a database, and need "
                            + (name == null ? "one DataSource" : "the DataSource '" + name + "'")
                            + ", but the application has " + (names.isEmpty() ? "none" : names) + ".",
                    names.isEmpty()
                            ? "Add a JDBC driver and set spring.datasource.url."
                            : "Set messaging.jdbc.data-source to the name of one of them.",
                    e);
        }
    }

    /** Goes by the {@code DataSource} and never by type, as the only manager may be Kafka's. */
    private PlatformTransactionManager transactionManager(DataSource dataSource) {
        Map<String, PlatformTransactionManager> managers =
                new TreeMap<>(beans.getBeansOfType(PlatformTransactionManager.class));
        managers.values().removeIf(manager -> !manages(manager, dataSource));
        String name = nameOrNull(properties.getTransactionManager());
        if (name != null) {
            PlatformTransactionManager named = managers.get(name);
            if (named == null) {
                throw new InvalidSetupException(
                        "messaging.jdbc.transaction-manager is '" + name
                                + "', but the transaction managers of the store's DataSource are " + managers.keySet()
                                + ".",
                        "Name one of them, or remove the property.");
            }
            return named;
        }
        // JPA's manager serves plain JDBC too, but not the other way round.
        List<String> jpa = managers.keySet().stream()
                .filter(key -> !(managers.get(key) instanceof DataSourceTransactionManager))
                .toList();
        if (jpa.size() > 1) {
            throw new InvalidSetupException(
                    "The store's DataSource has several JPA transaction managers: " + jpa + ".",
                    "Set messaging.jdbc.transaction-manager to the one that the handlers use.");
        }
        return !jpa.isEmpty()
                ? requireNonNull(managers.get(jpa.get(0)))
                : managers.values().stream().findFirst().orElseGet(() -> new JdbcTransactionManager(dataSource));
    }

    private static boolean manages(PlatformTransactionManager manager, DataSource dataSource) {
        BeanWrapper wrapper = PropertyAccessorFactory.forBeanPropertyAccess(manager);
        Object target =
                dataSource instanceof TransactionAwareDataSourceProxy proxy ? proxy.getTargetDataSource() : dataSource;
        return wrapper.isReadableProperty("dataSource")
                && Objects.equals(wrapper.getPropertyValue("dataSource"), target);
    }
}
