package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.Fence;
import io.messagingfailure.internal.port.Settlement;
import java.time.Duration;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The store's database, and the kinds of transaction that run on it.
 *
 * @param lazyJpa whether the manager is JPA's, and takes its connections through a {@link LazyTarget}
 */
record Database(PlatformTransactionManager manager, Sql sql, Dialect dialect, Turns turns, boolean lazyJpa) {

    /** Lets the handler's own timeout act before the server does. */
    private static final Duration CALL_MARGIN = Duration.ofSeconds(2);

    Connections connections() {
        return sql.connections();
    }

    /** The same, but {@link #sql()} has another limit on the wait for an answer. Zero is none. */
    Database within(Duration limit) {
        return new Database(manager, sql.within(limit), dialect, turns, lazyJpa);
    }

    Bulk bulk() {
        return dialect.bulk();
    }

    /** Whether the manager would use a connection that the store binds to the thread now. */
    boolean canLend() {
        DataSource dataSource = connections().dataSource();
        return manager instanceof DataSourceTransactionManager jdbc
                && dataSource.equals(jdbc.getDataSource())
                && !TransactionSynchronizationManager.hasResource(dataSource)
                && !TransactionSynchronizationManager.isSynchronizationActive();
    }

    /** Begins a handler's transaction, at the application's isolation level. */
    BoundTransaction beginCall(Duration callTimeout) {
        return BoundTransaction.beginLate(
                this, new Lease(this, turns::take, on -> dialect.beginCall(on, callTimeout.plus(CALL_MARGIN))));
    }

    /** Begins a transaction of the store's in which interceptors run. A locked table must not hold up the lane. */
    BoundTransaction beginMove(Duration callTimeout) {
        return BoundTransaction.begin(this, dialect.ownIsolation(), new Lease(this, turns::takeFirst, on -> {
            Runnable restore = dialect.limit(callTimeout.plus(CALL_MARGIN), Dialect.BRIEF_LOCK_WAIT);
            return new Session(dialect.watch(on), restore);
        }));
    }

    /** Begins a transaction in which only the store's statements run. */
    BoundTransaction beginOwn(@Nullable Duration lockWait) {
        return BoundTransaction.begin(this, dialect.ownIsolation(), ownLease(Turns.NONE, lockWait));
    }

    private Lease ownLease(Supplier<Runnable> turn, @Nullable Duration lockWait) {
        return new Lease(this, turn, on -> Session.restoredBy(dialect.limit(Dialect.SHORT_IDLE, lockWait)));
    }

    /** Begins a transaction for this settlement alone. Workers take turns, since there may be a thousand of them. */
    BoundTransaction beginSettlement(Settlement settlement) {
        Supplier<Runnable> turn = settlement.fence().mode() == Fence.Mode.SHARE ? turns::take : Turns.NONE;
        if (dialect.setsModesRemotely() && settlement.isPlain()) {
            // Another isolation level would cost three round trips, and calls make the same statements at this one.
            return BoundTransaction.beginLate(
                    this, new Lease(this, turn, on -> dialect.beginCall(on, Dialect.SHORT_IDLE)));
        }
        Lease lease =
                dialect.fenceNeedsNoLimit() ? new Lease(this, turn, on -> Session.UNTOUCHED) : ownLease(turn, null);
        return BoundTransaction.begin(this, dialect.ownIsolation(), lease);
    }

    /** Runs {@code work} in a transaction of its own. */
    <T> T inTransaction(Supplier<T> work) {
        return beginOwn(null).complete(work);
    }

    /** Runs {@code work} in a transaction of its own that waits only briefly for a lock. */
    <T> T withoutWaiting(Supplier<T> work) {
        return beginOwn(Dialect.BRIEF_LOCK_WAIT).complete(work);
    }

    /** Runs an insert in a transaction of its own, and accepts that another instance was first. */
    void insertIfAbsent(String insert, @Nullable Object... arguments) {
        try {
            inTransaction(() -> sql.update(insert, arguments));
        } catch (RuntimeException e) {
            if (!SqlErrors.isDuplicate(e)) {
                throw e;
            }
        }
    }
}
