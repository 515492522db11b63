package io.messagingfailure.benchmark;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Statement;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;

/** Times the calls of the driver that send something, by the start of their SQL. */
final class StatementTimes {

    record Total(String statement, long calls, long nanos) {}

    private static final int SHOWN = 70;
    private final Map<String, Total> totals = new ConcurrentHashMap<>();
    private final Map<Class<?>, Class<?>[]> interfaces = new ConcurrentHashMap<>();

    DataSource timed(DataSource target) {
        return (DataSource) timed(target, "");
    }

    void reset() {
        totals.clear();
    }

    /** The longest first. */
    List<Total> totals() {
        return totals.values().stream()
                .sorted(Comparator.comparingLong(Total::nanos).reversed())
                .toList();
    }

    private Object timed(Object target, String prepared) {
        return Proxy.newProxyInstance(
                getClass().getClassLoader(),
                interfaces.computeIfAbsent(target.getClass(), ClassUtils::getAllInterfacesForClass),
                (proxy, method, arguments) ->
                        time(target, method, arguments == null ? new Object[0] : arguments, prepared));
    }

    private @Nullable Object time(Object target, Method called, Object[] arguments, String prepared) throws Throwable {
        String method = called.getName();
        String sql = arguments.length > 0 && arguments[0] instanceof String text ? text : prepared;
        boolean ends = method.equals("commit") || method.equals("rollback");
        long start = System.nanoTime();
        Object result = AopUtils.invokeJoinpointUsingReflection(target, called, arguments);
        if (ends || method.startsWith("execute")) {
            long nanos = System.nanoTime() - start;
            String name = ends
                    ? method
                    : sql.substring(0, Math.min(sql.length(), SHOWN)).replace('\n', ' ');
            totals.merge(
                    name,
                    new Total(name, 1, nanos),
                    (a, b) -> new Total(name, a.calls() + b.calls(), a.nanos() + b.nanos()));
        }
        return result instanceof Connection || result instanceof Statement ? timed(result, sql) : result;
    }
}
