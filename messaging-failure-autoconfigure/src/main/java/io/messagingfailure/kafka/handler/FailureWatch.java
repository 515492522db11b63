package io.messagingfailure.kafka.handler;

import java.lang.reflect.Method;
import java.util.Arrays;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Sees a handler fail beneath its advice, in one call. An aspect that ran it again, or swallowed the failure, would
 * make the lane commit what the failed attempt wrote. As a synchronization it is out of sight while the lane's
 * transaction is suspended, when the handler's writes are not the lane's to commit.
 */
final class FailureWatch implements TransactionSynchronization {

    private static final MethodInterceptor INNERMOST = FailureWatch::intercept;

    private boolean running;
    private @Nullable Throwable failure;

    /** Puts the interceptor beneath all advice of the bean. Returns false if that has none, or cannot be changed. */
    static boolean install(Object bean, Method method) {
        Advised innermost = null;
        for (Object layer = bean; layer instanceof Advised proxy; layer = AopProxyUtils.getSingletonTarget(layer)) {
            innermost = proxy;
        }
        if (innermost == null || innermost.isFrozen() || innermost.getAdvisorCount() == 0) {
            return false;
        }
        var advisor = new NameMatchMethodPointcutAdvisor(INNERMOST);
        advisor.setMappedName(method.getName());
        if (!Arrays.asList(innermost.getAdvisors()).contains(advisor)) {
            innermost.addAdvisor(advisor);
        }
        return true;
    }

    /** Watches the call that is about to be made, if it runs in the lane's transaction. */
    void begin() {
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationManager.registerSynchronization(this);
        }
    }

    /** Throws what the handler threw, if it did. */
    void rethrow() throws Throwable {
        if (failure != null) {
            throw failure;
        }
    }

    private static @Nullable Object intercept(MethodInvocation call) throws Throwable {
        FailureWatch watch = current();
        // What a handler calls, itself and other handlers included, is its own business.
        if (watch == null || watch.running) {
            return call.proceed();
        }
        watch.rethrow();
        watch.running = true;
        try {
            return call.proceed();
        } catch (Throwable e) {
            watch.failure = e;
            throw e;
        } finally {
            watch.running = false;
        }
    }

    private static @Nullable FailureWatch current() {
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            for (TransactionSynchronization each : TransactionSynchronizationManager.getSynchronizations()) {
                if (each instanceof FailureWatch watch) {
                    return watch;
                }
            }
        }
        return null;
    }
}
