package io.messagingfailure.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.Store;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.relay.OutboxStore;
import java.time.Clock;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.PlatformTransactionManager;

/**
 * The way into the tables. It is safe for many threads. Except for {@link #open}, its methods and those of what it
 * returns report trouble with the database as {@link StoreException}.
 */
public final class JdbcStorage {

    private final Database database;
    private final Schema schema;
    private final Clock clock;

    private JdbcStorage(Database database, Schema schema, Clock clock) {
        this.schema = schema;
        this.database = database;
        this.clock = clock;
    }

    /**
     * Detects the database, checks it, and creates or upgrades the tables if the settings allow it.
     *
     * @param transactionManager the JDBC or JPA transaction manager of {@code dataSource}
     * @throws StoreSetupException if the database or the settings cannot be used
     */
    public static JdbcStorage open(
            DataSource dataSource, PlatformTransactionManager transactionManager, JdbcSettings settings, Clock clock) {
        return open(dataSource, transactionManager, settings, clock, schema -> schema.ensure(true, Schema.PATIENCE));
    }

    /** The same as {@link #open}, but it refuses tables of an older version, on which others may be working. */
    public static JdbcStorage openWithoutUpgrade(
            DataSource dataSource, PlatformTransactionManager transactionManager, JdbcSettings settings, Clock clock) {
        return open(dataSource, transactionManager, settings, clock, schema -> schema.ensure(false, Schema.PATIENCE));
    }

    static JdbcStorage open(
            DataSource dataSource,
            PlatformTransactionManager transactionManager,
            JdbcSettings settings,
            Clock clock,
            Consumer<Schema> ensure) {
        Schema.checkNames(settings);
        TransactionWatch.watch(transactionManager);
        InnerTransactions.watch(transactionManager);
        DataSource target = dataSource instanceof TransactionAwareDataSourceProxy proxy
                ? requireNonNull(proxy.getTargetDataSource())
                : dataSource;
        try {
            Connections connections = new Connections(target, settings.limits());
            Dialect dialect = Dialect.detect(new Sql(connections, settings.qualifiedPrefix()));
            Database database = new Database(
                    transactionManager,
                    dialect.sql(),
                    dialect,
                    new Turns(connections.pool(), settings.limits()),
                    !(transactionManager instanceof DataSourceTransactionManager) && LazyTarget.install(target));
            database.dialect().prepare(settings);
            Schema schema = new Schema(database, settings);
            ensure.accept(schema);
            return new JdbcStorage(database, schema, clock);
        } catch (StoreSetupException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new StoreSetupException(
                    "Could not open the store's database (" + SqlErrors.summary(e) + ")." + SqlErrors.remedy(e),
                    "Check that the database is running, and the URL, user and password of the DataSource.",
                    e);
        }
    }

    /** Whether calls hold no connection until their first statement. With JPA that needs a lazy {@code DataSource}. */
    public static boolean connectsLate(DataSource dataSource, PlatformTransactionManager transactionManager) {
        return transactionManager instanceof DataSourceTransactionManager || LazyTarget.lazyProxyOf(dataSource) != null;
    }

    /**
     * The store of one handler.
     *
     * @param callTimeout how long a handler's transaction may sit idle before the server, where it can, ends it
     * @param dedupRetention the least time for which a message id is remembered
     */
    public Store store(String group, String handler, Duration callTimeout, Duration dedupRetention) {
        return new JdbcStore(database, clock, group, handler, callTimeout, dedupRetention, letter -> {});
    }

    /** The same as {@link #store}, but it gives each dead letter to {@code copier}, in the transaction that stores it. */
    public Store publishingStore(
            String group, String handler, Duration callTimeout, Duration dedupRetention, Consumer<DeadLetter> copier) {
        return new JdbcStore(database, clock, group, handler, callTimeout, dedupRetention, copier);
    }

    /** The relay's side of the outbox of this name. */
    public OutboxStore outbox(String name) {
        return new OutboxTable(database, clock, name);
    }

    /** The way into that outbox. It tells {@code onCommit} how many records a transaction has committed for a topic. */
    public OutboxWriter outboxWriter(String name, ObjLongConsumer<String> onCommit) {
        database.sql().encoding().requireName(name);
        return new OutboxWriter(database, clock, name, onCommit);
    }

    /** The copies of dead letters in the outbox of this name. */
    public DeadLetterCopies deadLetterCopies(String name) {
        return new DeadLetterCopies(database, clock, name);
    }

    /** Deletes everything that is stored. It is for the test kit, and no lane may be running. */
    public void erase() {
        SqlErrors.attempt("empty the tables", () -> database.inTransaction(schema::erase));
    }

    /** The positions of one consumer group. */
    public Positions positions(String group) {
        database.sql().encoding().requireName(group);
        return new PositionTable(database, group);
    }

    /** Reads what operators have asked of a handler, and gives it a row if it has none. */
    public Control control(String group, String handler) {
        database.sql().encoding().requireName(group);
        database.sql().encoding().requireName(handler);
        return SqlErrors.attempt("read the handler's controls", () -> new HandlerTable(database).read(group, handler));
    }

    /** Deletes up to {@code limit} expired message ids that no other instance is deleting, and returns how many. */
    public int forgetMessageIds(int limit) {
        return SqlErrors.attempt(
                "delete expired message ids", () -> MessageIdTable.forget(database, clock.millis(), limit));
    }

    /** The tables for the operator's side, which explains their failures itself. */
    public Tables tables() {
        return new Tables(database.within(database.connections().limits().report()));
    }

    /** The same for requests that may read every dead letter, and so may take long. */
    public Tables patientTables() {
        return new Tables(database.within(database.connections().limits().request()));
    }
}
