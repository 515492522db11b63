package io.messagingfailure.internal.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.util.ClassUtils;

/** Breaks a connection that another thread is using, and keeps the pool from lending it again. */
final class BrokenConnections {

    private static final Log log = LogFactory.getLog(BrokenConnections.class);
    private static final boolean HIKARI_PRESENT =
            ClassUtils.isPresent("com.zaxxer.hikari.HikariDataSource", BrokenConnections.class.getClassLoader());

    private BrokenConnections() {}

    static void breakOff(Database database, Connection connection) {
        try {
            Connection pooled = DataSourceUtils.getTargetConnection(connection);
            try {
                database.dialect().abort(pooled.unwrap(Connection.class));
            } finally {
                if (HIKARI_PRESENT) {
                    Hikari.evict(database.dataSource(), pooled);
                }
            }
        } catch (SQLException | RuntimeException e) {
            log.debug("Could not abort the connection", e);
        }
    }

    /** Hikari lends a connection that was in use a moment ago without a test, and does not know H2's SQL states. */
    private static final class Hikari {

        static void evict(DataSource dataSource, Connection connection) throws SQLException {
            if (dataSource.isWrapperFor(HikariDataSource.class)) {
                dataSource.unwrap(HikariDataSource.class).evictConnection(connection);
            }
        }
    }
}
