package io.messagingfailure.internal.kafka.handler;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.IntroductionAdvisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.SpringProxy;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
import org.springframework.transaction.interceptor.TransactionInterceptor;

/**
 * Shows an {@link AdvisedCall} what happens beneath a handler's advice. Each of the bean's proxies gets an interceptor
 * above its advice and one beneath. The call goes from one to the other on the invocation, which follows advice to
 * another thread, and from proxy to proxy on the thread.
 */
final class AdviceWatch {

    private static final String ATTRIBUTE = AdvisedCall.class.getName();
    private static final ThreadLocal<@Nullable AdvisedCall> CURRENT = new ThreadLocal<>();
    private static final Object INSTALLING = new Object();

    private final Method method;
    private final Class<?> userClass;
    private final String description;
    private final Advisor above;
    private final Advisor beneath;

    AdviceWatch(Method method, Class<?> userClass, String description) {
        this.method = method;
        this.userClass = userClass;
        this.description = description;
        this.above = advisor(Side.ABOVE);
        this.beneath = advisor(Side.BENEATH);
    }

    private Advisor advisor(Side side) {
        var advisor = new NameMatchMethodPointcutAdvisor(side);
        advisor.setMappedName(method.getName());
        return advisor;
    }

    /**
     * Watches the bean, if it is a proxy, and the singletons behind it. Returns whether any of them is watched.
     *
     * @throws InvalidHandlerException if a proxy may have advice that cannot be watched
     */
    boolean install(@Nullable Object bean) {
        if (!(bean instanceof Advised proxy)) {
            if (bean instanceof SpringProxy) {
                throw unwatchable("opaque");
            }
            return false;
        }
        boolean inner = install(AopProxyUtils.getSingletonTarget(proxy));
        if (proxy.isFrozen()) {
            if (!proxy.getTargetSource().isStatic()
                    || !Arrays.stream(proxy.getAdvisors()).allMatch(this::isHarmless)) {
                throw unwatchable("frozen");
            }
            return inner;
        }
        synchronized (INSTALLING) {
            if (!List.of(proxy.getAdvisors()).contains(beneath)) {
                proxy.addAdvisor(0, above);
                proxy.addAdvisor(beneath);
            }
        }
        return true;
    }

    private boolean isHarmless(Advisor advisor) {
        if (advisor instanceof IntroductionAdvisor
                || advisor.getAdvice() instanceof TransactionInterceptor
                || advisor.getAdvice() instanceof ExposeInvocationInterceptor) {
            return true;
        }
        return advisor instanceof PointcutAdvisor partial
                && (!partial.getPointcut().getClassFilter().matches(userClass)
                        || Types.declarations(method, userClass).stream()
                                .noneMatch(declared ->
                                        partial.getPointcut().getMethodMatcher().matches(declared, userClass)));
    }

    private InvalidHandlerException unwatchable(String kind) {
        return new InvalidHandlerException(
                "The handler %s is behind a proxy that is %s, so its advice could hide a failure or change the batch unnoticed."
                        .formatted(description, kind),
                "Do not make the proxy %s, or move the advice to a service that the handler calls.".formatted(kind));
    }

    /** Something that may throw anything, as a handler may. */
    interface Step {
        @Nullable
        Object run() throws Throwable;
    }

    /** Runs a step in which the next watched proxy belongs to {@code call}, or to none. */
    static @Nullable Object within(@Nullable AdvisedCall call, Step step) throws Throwable {
        AdvisedCall outer = CURRENT.get();
        CURRENT.set(call);
        try {
            return step.run();
        } finally {
            if (outer == null) {
                CURRENT.remove();
            } else {
                CURRENT.set(outer);
            }
        }
    }

    /** Advice may call other beans, and other methods of this one. */
    private boolean isHandler(MethodInvocation invocation) {
        Method invoked = invocation.getMethod();
        return invoked.getName().equals(method.getName())
                && invoked.getParameterCount() == 1
                && areRelated(invoked.getParameterTypes()[0], method.getParameterTypes()[0])
                && areRelated(invoked.getDeclaringClass(), userClass);
    }

    /** One proxy may go by an interface, and the next by the class. */
    private static boolean areRelated(Class<?> one, Class<?> other) {
        return one.isAssignableFrom(other) || other.isAssignableFrom(one);
    }

    private enum Side implements MethodInterceptor {
        ABOVE {
            @Override
            public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
                AdvisedCall call = CURRENT.get();
                if (call != null
                        && call.watch().isHandler(invocation)
                        && invocation instanceof ProxyMethodInvocation carrier) {
                    // The target of a scoped proxy is known only now.
                    carrier.setUserAttribute(
                            ATTRIBUTE, new Passage(call, call.watch().install(invocation.getThis())));
                }
                return invocation.proceed();
            }
        },
        BENEATH {
            @Override
            public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
                if (!(invocation instanceof ProxyMethodInvocation carrier
                        && carrier.getUserAttribute(ATTRIBUTE) instanceof Passage passage)) {
                    return invocation.proceed();
                }
                if (passage.targetIsWatched()) {
                    return within(passage.call(), invocation::proceed);
                }
                // What a handler calls, itself and other handlers included, is its own business.
                return passage.call().run(invocation.getArguments()[0], () -> within(null, invocation::proceed));
            }
        }
    }

    private record Passage(AdvisedCall call, boolean targetIsWatched) {}
}
