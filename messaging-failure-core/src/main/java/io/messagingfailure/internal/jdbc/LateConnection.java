package io.messagingfailure.internal.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionProxy;

/**
 * Stands in for a call's connection, and has its {@link Lease} fetch the real one when that is first needed. Until then
 * it answers as a connection in an empty transaction does. Spring's own lazy proxy would not do: it turns auto-commit
 * off and on in round trips that the store can neither save nor limit.
 */
record LateConnection(Lease lease, DataSource source) implements InvocationHandler {

    private static final Class<?>[] INTERFACES = {ConnectionProxy.class};

    static Connection of(Lease lease, DataSource source) {
        return (Connection) Proxy.newProxyInstance(
                ConnectionProxy.class.getClassLoader(), INTERFACES, new LateConnection(lease, source));
    }

    /** Whether the connection is such a stand-in, or passes its calls on to one. */
    static boolean isBehind(Connection connection) throws SQLException {
        return connection.isWrapperFor(LateConnection.class);
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
        Object first = arguments == null ? null : arguments[0];
        return switch (method.getName()) {
            case "equals" ->
                first != null && Proxy.isProxyClass(first.getClass()) && equals(Proxy.getInvocationHandler(first));
            case "hashCode" -> System.identityHashCode(proxy);
            case "toString" -> "The connection of a handler's call";
            case "close" -> null;
            case "getTargetConnection" -> lease.fetch(source);
            case "isWrapperFor" ->
                LateConnection.class.equals(first) || Objects.equals(passOn(method, arguments), true);
            case "getAutoCommit", "isReadOnly", "isClosed" -> ifFetched(method, arguments, false);
            case "setAutoCommit", "commit", "rollback", "getWarnings", "clearWarnings" ->
                ifFetched(method, arguments, null);
            default -> passOn(method, arguments);
        };
    }

    private @Nullable Object ifFetched(Method method, Object @Nullable [] arguments, @Nullable Object otherwise)
            throws Throwable {
        Connection target = lease.fetched();
        return target == null ? otherwise : call(target, method, arguments);
    }

    private @Nullable Object passOn(Method method, Object @Nullable [] arguments) throws Throwable {
        return call(lease.fetch(source), method, arguments);
    }

    private static @Nullable Object call(Connection target, Method method, Object @Nullable [] arguments)
            throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }
}
