package io.messagingfailure.rules;

import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Objects;
import java.util.Set;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.transaction.CannotCreateTransactionException;

/** Reads SQL states and vendor codes, which say more than the types that drivers and Spring choose for them. */
final class SqlFailures {

    /** Classes of states and whole states. 55P03 is PostgreSQL's lock timeout, and 70100 a query that MySQL killed. 25006 is a read-only database. 26000 and 42P05 are prepared statements that a pooler has mixed up. */
    private static final Set<String> OUTAGE_STATES =
            Set.of("08", "40", "53", "57", "58", "55P03", "70100", "25006", "26000", "42P05");

    /** 40002 is a constraint that failed at the commit. 45 and P0 are raised by triggers and procedures. */
    private static final Set<String> ROW_STATES = Set.of("22", "23", "27", "40002", "44", "45", "54", "P0");

    /** MySQL's driver gives these to a value that it cannot send or read, and Spring takes all of S1 for transient. */
    private static final Set<String> GENERAL_STATES = Set.of("S1000", "S1009");

    /** Codes under the state HY000: a row that has changed, two for locks, and two for a read-only server. */
    private static final Set<Integer> MYSQL_OUTAGES = Set.of(1020, 1205, 3572, 1290, 1836);

    private static final int MYSQL_PACKET_TOO_LARGE = 1153;

    private static final int MYSQL_SIGNAL = 1644;

    private SqlFailures() {}

    static boolean isOutage(Throwable link) {
        return link instanceof SQLException sql
                && (hasState(sql, OUTAGE_STATES)
                        || (state(sql).equals("HY000") && MYSQL_OUTAGES.contains(sql.getErrorCode())));
    }

    /** Whether the database refused the row itself. A trigger may signal any state, and only 40 asks for a retry. */
    static boolean isBadRow(Throwable link) {
        if (!(link instanceof SQLException sql)) {
            // MariaDB's driver throws this for a row above its own limit, and reports a lost connection.
            return link.getClass().getName().equals("org.mariadb.jdbc.export.MaxAllowedPacketException");
        }
        return hasState(sql, ROW_STATES)
                || (sql.getErrorCode() == MYSQL_SIGNAL && !state(sql).startsWith("40"))
                || (sql.getErrorCode() == MYSQL_PACKET_TOO_LARGE && state(sql).equals("08S01"));
    }

    /**
     * Whether only its type, or Spring's translation, makes {@code link} look like an outage. MariaDB's driver makes a
     * {@link SQLTransientConnectionException} of every state that it does not know.
     */
    static boolean isMislabelled(Throwable link) {
        return link instanceof SQLException sql
                && (hasState(sql, GENERAL_STATES)
                        || (sql instanceof SQLTransientConnectionException
                                && !state(sql).isEmpty()
                                && !isOutage(sql)));
    }

    /**
     * Whether no connection could be had, so that no row was involved. A pool that gives up wraps its last attempt, and
     * takes on that attempt's state.
     */
    static boolean isFailureToConnect(Throwable link) {
        return link instanceof CannotGetJdbcConnectionException
                || link instanceof CannotCreateTransactionException
                || (link instanceof SQLTransientConnectionException && link.getCause() instanceof SQLException);
    }

    private static boolean hasState(SQLException failure, Set<String> states) {
        String state = state(failure);
        return state.length() >= 2 && (states.contains(state) || states.contains(state.substring(0, 2)));
    }

    private static String state(SQLException failure) {
        return Objects.requireNonNullElse(failure.getSQLState(), "");
    }
}
