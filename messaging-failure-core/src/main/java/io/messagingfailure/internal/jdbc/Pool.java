package io.messagingfailure.internal.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.util.ClassUtils;

/** What the store can learn from the application's pool, and ask of it. Only Hikari's is known. */
interface Pool {

    Pool UNKNOWN = new Pool() {};

    static Pool of(DataSource dataSource) {
        boolean present = ClassUtils.isPresent("com.zaxxer.hikari.HikariDataSource", Pool.class.getClassLoader());
        return present ? Hikari.of(dataSource) : UNKNOWN;
    }

    /** Names it at the end of a sentence. */
    default String description() {
        return "the pool";
    }

    default String sizeSetting() {
        return "the pool's size";
    }

    default @Nullable Integer size() {
        return null;
    }

    /** Whether the data source chooses among several pools, of which only this one is known. */
    default boolean isOneOfSeveral() {
        return false;
    }

    /** Whether it has all its connections, and has lent them all. */
    default boolean isExhausted() {
        return false;
    }

    /** Keeps it from lending a connection again that has been broken off. */
    default void evict(Connection pooled) {}

    /** Has it replace its connections, those in use when they come back. Returns false if it cannot. */
    default boolean renew() {
        return false;
    }

    /** Hikari lends a connection that was in use a moment ago without a test, and does not know H2's SQL states. */
    record Hikari(HikariDataSource source, boolean isOneOfSeveral) implements Pool {

        static Pool of(DataSource dataSource) {
            try {
                return dataSource.isWrapperFor(HikariDataSource.class)
                        ? new Hikari(
                                dataSource.unwrap(HikariDataSource.class),
                                dataSource.isWrapperFor(AbstractRoutingDataSource.class))
                        : UNKNOWN;
            } catch (SQLException | RuntimeException e) {
                return UNKNOWN;
            }
        }

        @Override
        public String description() {
            return "the pool '" + source.getPoolName() + "', which has " + size();
        }

        @Override
        public String sizeSetting() {
            return "spring.datasource.hikari.maximum-pool-size";
        }

        @Override
        public Integer size() {
            return source.getMaximumPoolSize();
        }

        @Override
        public boolean isExhausted() {
            HikariPoolMXBean running = source.getHikariPoolMXBean();
            return running != null && running.getActiveConnections() >= size();
        }

        @Override
        public void evict(Connection pooled) {
            source.evictConnection(pooled);
        }

        @Override
        public boolean renew() {
            HikariPoolMXBean running = source.getHikariPoolMXBean();
            if (running != null) {
                running.softEvictConnections();
            }
            return true;
        }
    }
}
