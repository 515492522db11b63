package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.dao.DataAccessResourceFailureException;

/**
 * The store's way to its database. It draws the consequences of failures. Once a connection has been lost, nobody waits
 * for the pool, which may take half a minute to give up, until a short probe has had an answer.
 */
final class Connections {

    private static final Log log = LogFactory.getLog(Connections.class);
    private static final Executor BACKGROUND = background();

    private final DataSource dataSource;
    private final Pool pool;
    private final ConnectionLimits limits;

    /** The latest sign that the database is lost, or null if it has answered since. */
    private volatile @Nullable Throwable loss;

    private CompletableFuture<Boolean> probe = CompletableFuture.completedFuture(true);
    private long probeBegan;

    Connections(DataSource dataSource, ConnectionLimits limits) {
        this.dataSource = dataSource;
        this.pool = Pool.of(dataSource);
        this.limits = limits;
    }

    private static Executor background() {
        SimpleAsyncTaskExecutor executor = new SimpleAsyncTaskExecutor("messaging-connections-");
        executor.setDaemon(true);
        return executor;
    }

    /** Runs what may hang on the network, where it holds up nobody. */
    static void inBackground(Runnable work) {
        BACKGROUND.execute(() -> {
            try {
                work.run();
            } catch (RuntimeException e) {
                log.debug("Could not clean up after a connection", e);
            }
        });
    }

    DataSource dataSource() {
        return dataSource;
    }

    Pool pool() {
        return pool;
    }

    ConnectionLimits limits() {
        return limits;
    }

    /** Throws if the database was lost and still does not answer. */
    void requireFound() {
        if (loss != null && !isReachable()) {
            throw new DataAccessResourceFailureException("The database does not answer", loss);
        }
    }

    void answered() {
        if (loss != null) {
            loss = null;
        }
    }

    /** Takes note of a sign that the database may be lost, unless there is one already, which may say more. */
    void suspect(String sign) {
        if (loss == null) {
            loss = new SQLException(sign);
        }
    }

    /** Takes note of a failure on one of these connections, and returns what to throw for it. */
    RuntimeException failed(RuntimeException failure) {
        if (SqlErrors.isPoolTimeout(failure) && pool.isExhausted()) {
            return new StoreException(
                    "Got no connection from " + pool.description() + ", all in use. Raise " + pool.sizeSetting()
                            + ", or find what holds them.",
                    failure);
        }
        if (SqlErrors.isUnavailable(failure)) {
            loss = failure;
        }
        if (SqlErrors.isNetworkTimeout(failure)) {
            // The idle ones are likely to be as dead, and the pool would spend seconds on testing each.
            inBackground(pool::renew);
        }
        return failure;
    }

    /** A connection stays read-only when its role no longer is, or when another server has taken over. */
    void dropReadOnly(Connection found) {
        if (!pool.renew()) {
            abort(found);
        }
    }

    static void abort(Connection connection) {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException | RuntimeException e) {
            log.debug("Could not abort the connection", e);
        }
    }

    /** Whether the database answers within the limit for probes. A pool that is exhausted says nothing new about that. */
    boolean isReachable() {
        try {
            return probe().get(limits.probe().toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            if (!pool.isExhausted()) {
                suspect("The database did not answer a probe");
            }
            return loss == null;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return loss == null;
        } catch (ExecutionException e) {
            return false;
        }
    }

    /** Callers share a probe that is on its way, so that an outage does not cost a thread for each. */
    private synchronized CompletableFuture<Boolean> probe() {
        if (probe.isDone() || System.nanoTime() - probeBegan >= limits.probe().toNanos()) {
            probeBegan = System.nanoTime();
            probe = CompletableFuture.supplyAsync(this::answers, BACKGROUND);
        }
        return probe;
    }

    private boolean answers() {
        try (Connection connection = dataSource.getConnection()) {
            if (!connection.isValid(probeSeconds())) {
                pool.evict(connection);
                return false;
            }
            answered();
            return true;
        } catch (SQLException | RuntimeException e) {
            if (!SqlErrors.isPoolTimeout(e) || !pool.isExhausted()) {
                loss = e;
            }
            return loss == null;
        }
    }

    int probeSeconds() {
        return (int) Math.max(1, limits.probe().toSeconds());
    }
}
