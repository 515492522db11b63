package io.messagingfailure.internal.jdbc;

import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;

/** The store's database, and the kinds of transaction that run on it. */
record Database(PlatformTransactionManager manager, Sql sql, Dialect dialect, Turns turns) {

    /** Lets the handler's own timeout act before the server does. */
    private static final Duration CALL_MARGIN = Duration.ofSeconds(2);

    Connections connections() {
        return sql.connections();
    }

    /** The same, but {@link #sql()} has another limit on the wait for an answer. Zero is none. */
    Database within(Duration limit) {
        return new Database(manager, sql.within(limit), dialect, turns);
    }

    Bulk bulk() {
        return dialect.bulk();
    }

    /** Begins a handler's transaction, at the application's isolation level. */
    BoundTransaction beginCall(Duration callTimeout) {
        return BoundTransaction.begin(this, TransactionDefinition.ISOLATION_DEFAULT, turns.take(), transaction -> {
            transaction.limitCall(callTimeout.plus(CALL_MARGIN));
            transaction.watch();
        });
    }

    /** Begins a transaction of the store's in which interceptors run. A locked table must not hold up the lane. */
    BoundTransaction beginMove(Duration callTimeout) {
        return BoundTransaction.begin(this, dialect.ownIsolation(), turns.take(), transaction -> {
            transaction.limit(callTimeout.plus(CALL_MARGIN), Dialect.BRIEF_LOCK_WAIT);
            transaction.watch();
        });
    }

    /** Begins a transaction in which only the store's statements run. */
    BoundTransaction beginOwn(@Nullable Duration lockWait) {
        return BoundTransaction.begin(
                this, dialect.ownIsolation(), transaction -> transaction.limit(Dialect.SHORT_IDLE, lockWait));
    }

    /** Begins a transaction of the store's own whose first statement is {@link Dialect#advance}. */
    BoundTransaction beginSettlement() {
        return dialect.advanceNeedsNoLimit()
                ? BoundTransaction.begin(this, dialect.ownIsolation(), transaction -> {})
                : beginOwn(null);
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
