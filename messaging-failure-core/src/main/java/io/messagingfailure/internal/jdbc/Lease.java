package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.port.Transaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.datasource.DataSourceUtils;

/**
 * One transaction's hold on a connection, and on a turn. Either the transaction manager takes the connection and the
 * lease {@link #adopt adopts} it, or the lease {@link #fetch fetches} it for the first statement. Only {@link #abort()}
 * is for other threads.
 */
final class Lease {

    private static final Log log = LogFactory.getLog(Lease.class);

    private final Database database;
    private final Supplier<Runnable> turn;
    private final Function<Sql, Session> setUp;

    /** Keeps a connection from going back to the pool while it is being broken off. */
    private final ReentrantLock lock = new ReentrantLock();

    private volatile @Nullable Runnable endTurn;
    private volatile boolean aborted;
    private Transaction.Waiting waiting = Transaction.Waiting.UNTIMED;
    private Session session = Session.UNTOUCHED;
    private @Nullable StoreException unavailable;
    private boolean over;
    private int inner;

    /** Null until there is one, and once it is broken or may be back in the pool. */
    private volatile @Nullable Connection connection;

    /** The same if the lease has fetched it, and so must give it back. */
    private @Nullable Connection fetched;

    private boolean fetchedInAutoCommit;

    /**
     * @param turn waits for a turn, and returns what ends it
     * @param setUp prepares the connection, through statements that run on it
     */
    Lease(Database database, Supplier<Runnable> turn, Function<Sql, Session> setUp) {
        this.database = database;
        this.turn = turn;
        this.setUp = setUp;
    }

    void report(Transaction.Waiting newWaiting) {
        waiting = newWaiting;
    }

    void takeTurn() {
        if (endTurn == null) {
            endTurn = turn.get();
        }
    }

    /** The call begins a second transaction, whose connection counts as its own would. */
    void innerBegins() {
        requireAvailable();
        waiting.waitBegins();
        try {
            takeTurn();
            inner++;
        } catch (StoreException e) {
            unavailable = e;
            throw e;
        } finally {
            waiting.waitEnds();
        }
    }

    void innerEnds() {
        if (inner > 0 && --inner == 0 && fetched == null && connection == null) {
            endTurn();
            endTurn = null;
        }
    }

    void adopt(Connection managers) {
        takeTurn();
        connection = managers;
        session = setUp.apply(database.sql().using(managers));
    }

    /** The connection that {@link #fetch} has taken, or null. */
    @Nullable
    Connection fetched() {
        return fetched;
    }

    /** Returns the connection, which it takes from {@code source} the first time. After one failure it always fails. */
    Connection fetch(DataSource source) throws SQLException {
        requireAvailable();
        if (fetched != null) {
            return fetched;
        }
        if (aborted || over) {
            throw new SQLException("The transaction is over", "08003");
        }
        // An interrupt that the handler has left standing would fail every attempt of its message.
        boolean interrupted = Thread.interrupted();
        waiting.waitBegins();
        try {
            return take(source);
        } catch (SQLException | RuntimeException e) {
            RuntimeException failure = e instanceof RuntimeException unchecked
                    ? unchecked
                    : new CannotGetJdbcConnectionException("No connection", (SQLException) e);
            unavailable = SqlErrors.explain(
                    "begin a transaction", database.connections().failed(failure));
            if (fetched == null) {
                endTurn();
            }
            throw unavailable;
        } finally {
            waiting.waitEnds();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private Connection take(DataSource source) throws SQLException {
        takeTurn();
        database.connections().requireFound();
        Connection taken = source.getConnection();
        fetched = taken;
        // A lazy proxy of the application's waits for the pool only now.
        connection = DataSourceUtils.getTargetConnection(taken);
        if (aborted) {
            breakOff();
            throw new StoreException("The transaction was aborted.", null);
        }
        fetchedInAutoCommit = taken.getAutoCommit();
        session = setUp.apply(database.sql().using(taken));
        return taken;
    }

    /** Takes note that the connection has turned out to be of no use, through no fault of the handler's. */
    void giveUp(StoreException reason) {
        unavailable = reason;
    }

    void requireAvailable() {
        if (unavailable != null) {
            throw unavailable;
        }
    }

    @Nullable
    Connection current() {
        return connection;
    }

    boolean isAborted() {
        return aborted;
    }

    boolean isIntact() {
        return session.intact().getAsBoolean();
    }

    /** The turn ends first, because breaking a connection can take long and its thread may never come back. */
    void abort() {
        aborted = true;
        endTurn();
        breakOff();
    }

    private void breakOff() {
        lock.lock();
        try {
            Connection broken = connection;
            connection = null;
            if (broken != null) {
                Connection pooled = DataSourceUtils.getTargetConnection(broken);
                try {
                    database.dialect().abort(pooled.unwrap(Connection.class));
                } finally {
                    database.connections().pool().evict(pooled);
                }
            }
        } catch (SQLException | RuntimeException e) {
            log.debug("Could not abort the connection", e);
        } finally {
            lock.unlock();
        }
    }

    /** Takes note that a {@link FenceWriter} has committed. */
    void committed() {
        if (database.dialect().commitRestoresSession()) {
            session = Session.UNTOUCHED;
        }
    }

    /** Undoes the set-up, after the transaction and before the connection goes back. */
    void restoreSession() {
        Runnable restore = session.restore();
        session = Session.UNTOUCHED;
        try {
            restore.run();
        } catch (RuntimeException e) {
            log.debug("Could not restore the session's settings, so the connection is given up", e);
            breakOff();
        } finally {
            detach();
        }
    }

    void detach() {
        lock.lock();
        try {
            connection = null;
        } finally {
            lock.unlock();
        }
    }

    /** Gives back what it has. Only the first call counts. */
    void end() {
        if (over) {
            return;
        }
        over = true;
        try {
            if (fetched != null) {
                // A callback may have made the first statement after the transaction's end.
                restoreSession();
                giveBack(fetched);
            }
        } finally {
            detach();
            endTurn();
        }
    }

    private void giveBack(Connection taken) {
        try (taken) {
            if (fetchedInAutoCommit && !taken.isClosed()) {
                NetworkTimeout timeout = new NetworkTimeout(
                        taken, database.connections().limits().answer());
                timeout.set();
                taken.setAutoCommit(true);
                timeout.lift();
            }
        } catch (SQLException | RuntimeException e) {
            if (!aborted) {
                database.connections().suspect("A connection broke at the end of a transaction");
            }
        }
    }

    private void endTurn() {
        Runnable end = endTurn;
        if (end != null) {
            end.run();
        }
    }
}
