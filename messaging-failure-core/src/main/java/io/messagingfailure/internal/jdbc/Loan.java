package io.messagingfailure.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * A connection that the store takes from the pool itself and lends to Spring's transaction manager. The manager's
 * round trips before and after the transaction then have a {@link NetworkTimeout} too. JPA's manager takes no loan.
 */
record Loan(Connections connections, Connection connection, NetworkTimeout timeout) {

    /** Returns null if the manager makes no such round trips, or cannot take a loan. */
    static @Nullable Loan offer(Database database) {
        DataSource dataSource = database.connections().dataSource();
        if (!database.dialect().setsModesRemotely() || !database.canLend()) {
            return null;
        }
        Connection connection = DataSourceUtils.getConnection(dataSource);
        TransactionSynchronizationManager.bindResource(dataSource, new ConnectionHolder(connection));
        Loan loan = new Loan(
                database.connections(),
                connection,
                new NetworkTimeout(connection, database.connections().limits().answer()));
        loan.timeout.set();
        return loan;
    }

    /** The application's code is about to run. */
    void begun() {
        timeout.lift();
    }

    /** The thread's transaction is about to end. The manager resets the connection after the last callback. */
    void ending() {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCompletion(int status) {
                timeout.set();
            }
        });
    }

    void takeBack() {
        timeout.lift();
        TransactionSynchronizationManager.unbindResourceIfPossible(connections.dataSource());
        try (connection) {
            // The manager says nothing if it cannot reset the connection.
            if (connection.isClosed()) {
                connections.suspect("A connection broke at the end of a transaction");
            }
        } catch (SQLException | RuntimeException e) {
            connections.suspect("A connection could not be given back");
        }
    }
}
