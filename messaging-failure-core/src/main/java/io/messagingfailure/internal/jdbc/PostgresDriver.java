package io.messagingfailure.internal.jdbc;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** What PostgreSQL's driver offers beyond JDBC. The library does not depend on it, so it goes by reflection. */
final class PostgresDriver {

    private static final @Nullable Class<?> CONNECTION = find("org.postgresql.core.BaseConnection");
    private static final @Nullable Method BACKEND_PID = method(CONNECTION, "getBackendPID");
    private static final @Nullable Method TRANSACTION_STATE = method(CONNECTION, "getTransactionState");
    private static final @Nullable Class<?> STATEMENT = find("org.postgresql.PGStatement");
    private static final @Nullable Method PREPARE_THRESHOLD = method(STATEMENT, "setPrepareThreshold", int.class);

    private PostgresDriver() {}

    /** The driver's own connection, or null for another driver. */
    static @Nullable Connection physical(Connection pooled) throws SQLException {
        return CONNECTION != null && pooled.isWrapperFor(CONNECTION) ? (Connection) pooled.unwrap(CONNECTION) : null;
    }

    /** The process that the driver was told is its server. A pooler makes one up. */
    static int backendPid(Connection physical) {
        return BACKEND_PID != null && ReflectionUtils.invokeMethod(BACKEND_PID, physical) instanceof Integer pid
                ? pid
                : 0;
    }

    /** Whether the server is known to be in no transaction. */
    static boolean isIdle(Connection pooled) throws SQLException {
        Connection physical = physical(pooled);
        return physical != null
                && TRANSACTION_STATE != null
                && String.valueOf(ReflectionUtils.invokeMethod(TRANSACTION_STATE, physical))
                        .equals("IDLE");
    }

    /** Has the server plan the statement anew for its arguments. */
    static void keepNoPlan(PreparedStatement prepared) throws SQLException {
        if (STATEMENT != null && PREPARE_THRESHOLD != null && prepared.isWrapperFor(STATEMENT)) {
            ReflectionUtils.invokeMethod(PREPARE_THRESHOLD, prepared.unwrap(STATEMENT), 0);
        }
    }

    /** The server goes on with a statement, and keeps its locks, although its client has gone. */
    static void cancel(Connection physical) {
        call(call(physical, "getQueryExecutor"), "sendQueryCancel");
    }

    private static @Nullable Object call(@Nullable Object target, String name) {
        Method method = target == null ? null : method(target.getClass(), name);
        return method == null ? null : ReflectionUtils.invokeMethod(method, target);
    }

    private static @Nullable Class<?> find(String name) {
        ClassLoader loader = PostgresDriver.class.getClassLoader();
        return ClassUtils.isPresent(name, loader) ? ClassUtils.resolveClassName(name, loader) : null;
    }

    private static @Nullable Method method(@Nullable Class<?> type, String name, Class<?>... parameters) {
        return type == null ? null : ClassUtils.getMethodIfAvailable(type, name, parameters);
    }
}
