package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.StoreException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Tells errors apart by SQL state and vendor code. Their text depends on the language and may quote a payload. */
final class SqlErrors {

    private static final int MYSQL_LOCK_WAIT_TIMEOUT = 1205;
    private static final int MAX_CAUSES = 50;

    private static final Set<String> MISSING = Set.of("42P01", "3F000", "42S02", "42S03", "42S04", "90079");
    private static final Set<String> DENIED = Set.of("42501", "90096", "90040");
    private static final Set<Integer> MYSQL_DENIED = Set.of(1044, 1142);
    private static final Set<Integer> MYSQL_READ_ONLY = Set.of(1290, 1836);
    private static final Set<Integer> MYSQL_FULL = Set.of(1040, 1203, 1226);
    private static final int MYSQL_RECORD_CHANGED = 1020;
    private static final Set<String> FENCE_STATES = Set.of("22P02", "45000");
    private static final Set<String> ENDED_BY_SERVER = Set.of("25P03", "57P01", "40P01");

    /** A prepared statement exists already, or does not exist. */
    private static final Set<String> MIXED_UP = Set.of("42P05", "26000");

    private static final Pattern UNAVAILABLE = Pattern.compile("(08|53|57|58)...|25P03|70100|90007|90067|90098|90121");

    private SqlErrors() {}

    /** Runs {@code work}, and turns its failure into a {@link StoreException}. */
    static <T> T attempt(String action, Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            throw explain(action, e);
        }
    }

    /** Describes a failure in words that are safe to log. */
    static StoreException explain(String action, Throwable failure) {
        if (failure instanceof StoreException explained) {
            return explained;
        }
        return new StoreException("Could not " + action + " (" + summary(failure) + ")." + remedy(failure), failure);
    }

    /** The SQL state, or else the exception's type. */
    static String summary(Throwable failure) {
        String state = state(failure);
        return state.isEmpty() ? failure.getClass().getName() : "SQL state " + state;
    }

    /** What is known of the failure and its remedy, after a space; or nothing. */
    static String remedy(Throwable failure) {
        if (isReadOnly(failure)) {
            return " The database is read-only, as a replica or a demoted primary is. New connections are tried until it is not.";
        }
        if (isMixedUp(failure) || state(failure).equals("08P01")) {
            return " Behind PgBouncer before 1.21, or another pooler that does not keep prepared statements, add prepareThreshold=0 to the JDBC URL.";
        }
        if (isFull(failure)) {
            return " The server has too many connections.";
        }
        if (isMissingTable(failure)) {
            return " A table is missing: restore it, or create it from the schema script in the jar.";
        }
        if (isDenied(failure)) {
            return " Grant the user select, insert, update and delete on the store's tables.";
        }
        if (isLockTimeout(failure)) {
            return " Another transaction holds the rows.";
        }
        return isUnavailable(failure) ? " The database is unavailable, or the connection was lost." : "";
    }

    /** What the server would answer to a write in a session that has been found read-only. */
    static SQLException readOnly() {
        return new SQLException("The session is read-only", "25006");
    }

    static boolean isReadOnly(Throwable failure) {
        String state = state(failure);
        return state.equals("25006") || (state.equals("HY000") && MYSQL_READ_ONLY.contains(code(failure)));
    }

    /** Whether a pooler has put PostgreSQL's driver on a session with other prepared statements than it made. */
    static boolean isMixedUp(Throwable failure) {
        return chain(failure)
                .anyMatch(link -> link instanceof SQLException sql
                        && sql.getSQLState() != null
                        && MIXED_UP.contains(sql.getSQLState()));
    }

    /** Whether the transaction's isolation level does not let it go on after what another one has done. */
    static boolean isConflict(Throwable failure) {
        return state(failure).equals("40001") || code(failure) == MYSQL_RECORD_CHANGED;
    }

    /** Whether a pool gave up on finding a free connection, with no failure of the database to show. */
    static boolean isPoolTimeout(Throwable failure) {
        return find(failure) instanceof SQLTransientConnectionException
                && state(failure).isEmpty();
    }

    static boolean isNetworkTimeout(Throwable failure) {
        return chain(failure).anyMatch(SocketTimeoutException.class::isInstance);
    }

    private static boolean isFull(Throwable failure) {
        return state(failure).equals("53300") || MYSQL_FULL.contains(code(failure));
    }

    /** A server that does not answer, is full, is starting or is failing over, as against one that refuses the user or the database. */
    static boolean isOutage(Throwable failure) {
        String state = chain(failure)
                .filter(SQLException.class::isInstance)
                .map(link -> Objects.requireNonNullElse(((SQLException) link).getSQLState(), ""))
                .reduce("", (outer, inner) -> inner.isEmpty() ? outer : inner);
        return state.startsWith("53")
                || state.startsWith("57")
                || isFull(failure)
                || isReadOnly(failure)
                || isPoolTimeout(failure)
                || (state.startsWith("08") && NestedExceptionUtils.getRootCause(failure) instanceof IOException);
    }

    private static Stream<Throwable> chain(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
    }

    static boolean isMissingTable(Throwable failure) {
        return MISSING.contains(state(failure));
    }

    static boolean isDenied(Throwable failure) {
        return DENIED.contains(state(failure)) || MYSQL_DENIED.contains(code(failure));
    }

    static boolean isDuplicate(Throwable failure) {
        return state(failure).startsWith("23");
    }

    static boolean isTooLarge(Throwable failure) {
        String state = state(failure);
        return state.startsWith("54") || state.equals("22001");
    }

    static boolean isLockTimeout(Throwable failure) {
        String state = state(failure);
        return state.equals("55P03") || state.equals("HYT00") || code(failure) == MYSQL_LOCK_WAIT_TIMEOUT;
    }

    /** Whether it is the error that a fence raises on a miss. The store's own word in it is the same in every language. */
    static boolean isFenced(Throwable failure) {
        SQLException found = find(failure);
        return found != null
                && FENCE_STATES.contains(state(failure))
                && String.valueOf(found.getMessage()).contains(FenceWriter.MISS);
    }

    /** Whether it comes from the session or from other transactions, and not from what is being committed. */
    static boolean isCircumstantial(Throwable failure) {
        String state = state(failure);
        return isMixedUp(failure)
                || isReadOnly(failure)
                || isLockTimeout(failure)
                || ENDED_BY_SERVER.contains(state)
                || (state.startsWith("08") && !isNetworkTimeout(failure));
    }

    /** Whether PostgreSQL refused a statement because an earlier one of the transaction had failed. */
    static boolean isAfterEarlierError(Throwable failure) {
        return state(failure).equals("25P02");
    }

    /** Whether the connection or the server failed. A pool's own errors have no state, or that of its last attempt. */
    static boolean isUnavailable(Throwable failure) {
        SQLException found = find(failure);
        String state = state(failure);
        boolean fromPool = found instanceof SQLTransientConnectionException && found.getCause() instanceof SQLException;
        return state.isEmpty()
                ? found != null
                : fromPool || UNAVAILABLE.matcher(state).matches();
    }

    static int code(Throwable failure) {
        SQLException found = find(failure);
        return found == null ? 0 : found.getErrorCode();
    }

    private static String state(Throwable failure) {
        SQLException found = find(failure);
        return found == null ? "" : Objects.requireNonNullElse(found.getSQLState(), "");
    }

    /** The outermost {@link SQLException} among the causes that has a state, or else the innermost. */
    static @Nullable SQLException find(Throwable failure) {
        SQLException found = null;
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            if (cause instanceof SQLException exception) {
                found = exception;
                if (exception.getSQLState() != null) {
                    break;
                }
            }
        }
        return found;
    }
}
