package io.messagingfailure.internal.call;

import java.io.Serial;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.interceptor.BeanFactoryTransactionAttributeSourceAdvisor;
import org.springframework.transaction.interceptor.DelegatingTransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionInterceptor;

/**
 * Tells {@link RollbackCause} of each exception that leaves a {@code @Transactional} method or a Spring Data repository.
 * Spring shows it to the method's transaction attribute, to ask whether to roll back. Outside a handler's call, the
 * attributes stay as they are.
 */
public final class RollbackWatch implements BeanPostProcessor {

    private static final Set<Integer> JOINING = Set.of(
            TransactionDefinition.PROPAGATION_REQUIRED,
            TransactionDefinition.PROPAGATION_SUPPORTS,
            TransactionDefinition.PROPAGATION_MANDATORY);

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        for (Object layer = bean; layer instanceof Advised proxy; layer = AopProxyUtils.getSingletonTarget(proxy)) {
            for (Advisor advisor : proxy.getAdvisors()) {
                // Other advisors may create a bean when they are asked for their advice.
                if ((advisor instanceof BeanFactoryTransactionAttributeSourceAdvisor
                                || advisor instanceof DefaultPointcutAdvisor)
                        && advisor.getAdvice() instanceof TransactionInterceptor interceptor) {
                    watch(interceptor);
                }
            }
        }
        return bean;
    }

    private static void watch(TransactionInterceptor interceptor) {
        TransactionAttributeSource source = interceptor.getTransactionAttributeSource();
        if (source != null && !(source instanceof WatchedSource)) {
            interceptor.setTransactionAttributeSource(new WatchedSource(source));
        }
    }

    private record WatchedSource(TransactionAttributeSource source)
            implements TransactionAttributeSource, Serializable {

        @Override
        public boolean isCandidateClass(Class<?> type) {
            return source.isCandidateClass(type);
        }

        @Override
        public @Nullable TransactionAttribute getTransactionAttribute(Method method, @Nullable Class<?> type) {
            TransactionAttribute attribute = source.getTransactionAttribute(method, type);
            return attribute != null && RollbackCause.isWanted() && JOINING.contains(attribute.getPropagationBehavior())
                    ? new WatchedAttribute(attribute)
                    : attribute;
        }
    }

    private static final class WatchedAttribute extends DelegatingTransactionAttribute {

        @Serial
        private static final long serialVersionUID = 1L;

        WatchedAttribute(TransactionAttribute attribute) {
            super(attribute);
        }

        @Override
        public boolean rollbackOn(Throwable exception) {
            boolean rollsBack = super.rollbackOn(exception);
            if (rollsBack) {
                RollbackCause.note(exception);
            }
            return rollsBack;
        }
    }
}
