package io.messagingfailure.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Limits how long a connection waits for the server's answers, from {@link #set()} until {@link #lift()}. Neither costs a round trip. */
final class NetworkTimeout {

    private static final Log log = LogFactory.getLog(NetworkTimeout.class);

    private final Connection connection;
    private final int millis;

    /** The connection's own timeout, while this one is in its place. */
    private @Nullable Integer replaced;

    /** A limit of zero is none. */
    NetworkTimeout(Connection connection, Duration limit) {
        this.connection = connection;
        this.millis = Math.toIntExact(limit.toMillis());
    }

    /** A shorter timeout of the application's stays. */
    void set() {
        try {
            int own = connection.getNetworkTimeout();
            if (millis > 0 && (own == 0 || own > millis)) {
                connection.setNetworkTimeout(Runnable::run, millis);
                replaced = own;
            }
        } catch (SQLException | RuntimeException e) {
            log.debug("Could not set the network timeout", e);
        }
    }

    void lift() {
        Integer own = replaced;
        replaced = null;
        try {
            if (own != null && !connection.isClosed()) {
                connection.setNetworkTimeout(Runnable::run, own);
            }
        } catch (SQLException | RuntimeException e) {
            log.debug("Could not restore the network timeout", e);
        }
    }

    /** Sets it for the commit or rollback of the thread's transaction, but not for the application's callbacks around that. */
    void setForCompletion() {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public int getOrder() {
                return Ordered.HIGHEST_PRECEDENCE;
            }

            @Override
            public void afterCommit() {
                lift();
            }

            @Override
            public void afterCompletion(int status) {
                lift();
            }
        });
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void beforeCompletion() {
                set();
            }
        });
    }
}
