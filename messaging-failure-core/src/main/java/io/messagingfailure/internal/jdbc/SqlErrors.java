package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.StoreException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells errors apart by SQL state and vendor code. Their text depends on the language and may quote a payload. */
final class SqlErrors {

    private static final int MYSQL_LOCK_WAIT_TIMEOUT = 1205;
    private static final int MAX_CAUSES = 50;

    private static final Set<String> MISSING = Set.of("42P01", "3F000", "42S02", "42S03", "42S04", "90079");
    private static final Set<String> DENIED = Set.of("42501", "90096", "90040");
    private static final Set<Integer> MYSQL_DENIED = Set.of(1044, 1142);
    private static final Pattern UNAVAILABLE =
            Pattern.compile("(08|53|57|58)...|25P03|25006|70100|90007|90067|90098|90121");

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

    private static String remedy(Throwable failure) {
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

    /** Whether PostgreSQL refused a statement because an earlier one of the transaction had failed. */
    static boolean isAfterEarlierError(Throwable failure) {
        return state(failure).equals("25P02");
    }

    /** Whether the connection or the server failed. A pool's own errors have no state. */
    static boolean isUnavailable(Throwable failure) {
        String state = state(failure);
        return state.isEmpty()
                ? find(failure) != null
                : UNAVAILABLE.matcher(state).matches();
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
