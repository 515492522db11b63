package io.messagingfailure.internal.jdbc;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;

/**
 * Sits between the application's {@link LazyConnectionDataSourceProxy} and its pool. JPA takes its connections itself,
 * and this is the one place where a call's connection can still be made a {@link LateConnection}. Every other request
 * passes through.
 */
final class LazyTarget extends DelegatingDataSource {

    private static final ThreadLocal<@Nullable Lease> OFFERED = new ThreadLocal<>();

    private LazyTarget(DataSource pool) {
        super(pool);
    }

    /** Returns false if the data source is not lazy. */
    static boolean install(DataSource dataSource) {
        LazyConnectionDataSourceProxy lazy = lazyProxyOf(dataSource);
        if (lazy != null && !(lazy.getTargetDataSource() instanceof LazyTarget)) {
            lazy.setTargetDataSource(new LazyTarget(requireNonNull(lazy.getTargetDataSource())));
        }
        return lazy != null;
    }

    static @Nullable LazyConnectionDataSourceProxy lazyProxyOf(DataSource dataSource) {
        try {
            return dataSource.isWrapperFor(LazyConnectionDataSourceProxy.class)
                    ? dataSource.unwrap(LazyConnectionDataSourceProxy.class)
                    : null;
        } catch (SQLException | RuntimeException e) {
            return null;
        }
    }

    /** Gives a lazy connection that is still unused a stand-in for its target, and tells whether that worked. */
    static boolean offer(Lease lease, Connection lazy) {
        OFFERED.set(lease);
        try {
            return LateConnection.isBehind(lazy);
        } catch (SQLException e) {
            throw new CannotGetJdbcConnectionException("No connection", e);
        } finally {
            OFFERED.remove();
        }
    }

    @Override
    public Connection getConnection() throws SQLException {
        Lease lease = OFFERED.get();
        return lease == null ? super.getConnection() : LateConnection.of(lease, obtainTargetDataSource());
    }
}
