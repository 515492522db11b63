package io.messagingfailure.benchmark;

import java.sql.Connection;
import java.sql.Statement;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;

/** Times the calls of the driver that send something, by the start of their SQL. */
final class StatementTimes {

    record Total(String statement, long calls, long nanos) {}

    private static final int SHOWN = 70;
    private final Map<String, Total> totals = new ConcurrentHashMap<>();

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
        ProxyFactory proxy = new ProxyFactory(target);
        proxy.addAdvice((MethodInterceptor) call -> time(call, prepared));
        return proxy.getProxy();
    }

    private @Nullable Object time(MethodInvocation call, String prepared) throws Throwable {
        String method = call.getMethod().getName();
        String sql = call.getArguments().length > 0 && call.getArguments()[0] instanceof String text ? text : prepared;
        boolean ends = method.equals("commit") || method.equals("rollback");
        long start = System.nanoTime();
        Object result = call.proceed();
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
