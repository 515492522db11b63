package io.messagingfailure.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.relay.OutgoingRecord;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;

/**
 * The records that one transaction has sent. They are inserted last, while it holds the locks of all its other writes.
 * So of two transactions that write a common row, the one that commits later has the higher ids.
 *
 * <p>It is bound to the thread under the transaction's connection, and so is current just when that is.
 */
final class PendingSends implements TransactionSynchronization {

    /** The connection of the thread's last transaction, which stays bound while other {@code afterCompletion}s run. */
    private static final ThreadLocal<@Nullable WeakReference<Object>> LAST_ENDED = new ThreadLocal<>();

    private final Object connectionHolder;
    private final TransactionExecution transaction;
    private final List<OutgoingRecord> records = new ArrayList<>();

    /** How many records there were at each savepoint, if there were any. */
    private @Nullable Map<Object, Integer> savepoints;

    private @Nullable OutboxWriter writer;
    private @Nullable UUID firstId;
    private long ids;
    private boolean closed;

    private PendingSends(Object connectionHolder, TransactionExecution transaction) {
        this.connectionHolder = connectionHolder;
        this.transaction = transaction;
    }

    static void begin(Object dataSource, TransactionExecution transaction) {
        Object holder = TransactionSynchronizationManager.getResource(dataSource);
        if (holder != null
                && TransactionSynchronizationManager.isSynchronizationActive()
                && !TransactionSynchronizationManager.hasResource(holder)) {
            PendingSends sends = new PendingSends(holder, transaction);
            TransactionSynchronizationManager.bindResource(holder, sends);
            TransactionSynchronizationManager.registerSynchronization(sends);
        }
    }

    static @Nullable PendingSends current(Object dataSource) {
        Object holder = TransactionSynchronizationManager.getResource(dataSource);
        return holder == null ? null : (PendingSends) TransactionSynchronizationManager.getResource(holder);
    }

    /** Inserts the records of a transaction of the store's, in which none of the application's code is left to run. */
    static void writeCurrent(Database database) {
        PendingSends sends = current(database.connections().dataSource());
        if (sends != null) {
            sends.write();
        }
    }

    /** @throws IllegalStateException if a record that was sent now could not commit with a transaction */
    static PendingSends require(Object dataSource) {
        PendingSends sends = current(dataSource);
        if (sends == null ? hasEnded(dataSource) : sends.closed) {
            throw new IllegalStateException("Outbox.send came too late, as the transaction is ending or has ended. Send"
                    + " earlier, as with @TransactionalEventListener(phase = BEFORE_COMMIT), or in a transaction of its"
                    + " own, with REQUIRES_NEW. If a JPA callback sends, flush before the commit.");
        } else if (sends == null) {
            String problem = TransactionSynchronizationManager.isActualTransactionActive()
                    ? "but the current one is on something else, or its transaction manager is not a bean. Name the"
                            + " manager of that DataSource in @Transactional."
                    : "and there is none. Call it in a @Transactional method of that DataSource's transaction manager,"
                            + " or in a handler with batch.transactional=true.";
            throw new IllegalStateException("Outbox.send needs a transaction on the store's DataSource, " + problem
                    + " With spring.kafka.producer.transaction-id-prefix, Spring Boot makes only Kafka's manager, so"
                    + " declare a @Primary JdbcTransactionManager bean.");
        } else if (sends.transaction.isReadOnly()) {
            throw new IllegalStateException(
                    "Outbox.send needs a transaction that can write, but this one is read-only.");
        }
        return sends;
    }

    private static boolean hasEnded(Object dataSource) {
        Object holder = TransactionSynchronizationManager.getResource(dataSource);
        WeakReference<Object> ended = LAST_ENDED.get();
        return holder != null && ended != null && holder.equals(ended.get());
    }

    boolean belongTo(TransactionExecution other) {
        return transaction.equals(other);
    }

    boolean isEmpty() {
        return closed || records.isEmpty();
    }

    /** Secure random numbers are costly, so the ids of a transaction count up from one. */
    UUID nextId() {
        if (firstId == null) {
            firstId = UUID.randomUUID();
        }
        return new UUID(firstId.getMostSignificantBits(), firstId.getLeastSignificantBits() ^ ids++);
    }

    void add(OutboxWriter to, OutgoingRecord record) {
        Assert.state(
                writer == null || writer.equals(to), "A transaction cannot send to the outboxes of two applications");
        writer = to;
        records.add(record);
    }

    void write() {
        boolean due = !isEmpty();
        close();
        if (due) {
            requireNonNull(writer).insert(records);
        }
    }

    void close() {
        closed = true;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public void savepoint(Object savepoint) {
        if (!records.isEmpty()) {
            savepoints = savepoints == null ? new IdentityHashMap<>() : savepoints;
            savepoints.put(savepoint, records.size());
        }
    }

    @Override
    public void savepointRollback(Object savepoint) {
        int kept = savepoints == null ? 0 : savepoints.getOrDefault(savepoint, 0);
        records.subList(Math.min(kept, records.size()), records.size()).clear();
    }

    @Override
    public void afterCommit() {
        if (writer != null) {
            writer.committed(records);
        }
    }

    @Override
    public void afterCompletion(int status) {
        TransactionSynchronizationManager.unbindResourceIfPossible(connectionHolder);
        LAST_ENDED.set(new WeakReference<>(connectionHolder));
    }
}
