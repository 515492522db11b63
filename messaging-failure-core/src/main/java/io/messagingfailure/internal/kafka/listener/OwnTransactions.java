package io.messagingfailure.internal.kafka.listener;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.aspectj.AspectJPrecedenceInformation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.interceptor.NoRollbackRuleAttribute;
import org.springframework.transaction.interceptor.RuleBasedTransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.util.ReflectionUtils;

/** The transactions that a listener's methods begin. It asks the bean's proxy, since an annotation may have no effect. */
final class OwnTransactions {

    /** @param outside the advice that runs before the transaction begins */
    private record Declared(
            TransactionAttribute attribute, TransactionInterceptor interceptor, List<Advisor> outside) {}

    private final Class<?> userClass;
    private final BeanFactory beans;

    /** One for each method. */
    private final List<Optional<Declared>> declared;

    OwnTransactions(ListenerSetup setup, BeanFactory beans) {
        this.userClass = setup.userClass();
        this.beans = beans;
        this.declared = setup.methods().stream()
                .map(method -> find(setup.bean(), method))
                .toList();
    }

    private Optional<Declared> find(Object bean, Method method) {
        List<Advisor> outside = new ArrayList<>();
        for (Object layer = bean; layer instanceof Advised proxy; layer = AopProxyUtils.getSingletonTarget(proxy)) {
            for (Advisor advisor : proxy.getAdvisors()) {
                if (!(advisor instanceof PointcutAdvisor partial) || !applies(partial, method)) {
                    continue;
                }
                if (advisor.getAdvice() instanceof TransactionInterceptor interceptor) {
                    TransactionAttribute attribute = requireNonNull(interceptor.getTransactionAttributeSource())
                            .getTransactionAttribute(method, userClass);
                    if (attribute != null) {
                        return Optional.of(new Declared(attribute, interceptor, outside));
                    }
                }
                outside.add(advisor);
            }
        }
        return Optional.empty();
    }

    private boolean applies(PointcutAdvisor advisor, Method method) {
        return advisor.getPointcut().getClassFilter().matches(userClass)
                && advisor.getPointcut().getMethodMatcher().matches(method, userClass);
    }

    List<TransactionAttribute> attributes() {
        return declared.stream()
                .flatMap(Optional::stream)
                .map(Declared::attribute)
                .toList();
    }

    /** Why the lane's transaction cannot stand in for the listener's own, or null if it can. */
    @Nullable
    String whyApart(Predicate<PlatformTransactionManager> onStore) {
        if (declared.stream().anyMatch(Optional::isEmpty)) {
            return declared.size() == 1 ? "it is not @Transactional" : "not all its methods are @Transactional";
        }
        return declared.stream()
                .map(one -> whyApart(one.orElseThrow(), onStore))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    private @Nullable String whyApart(Declared one, Predicate<PlatformTransactionManager> onStore) {
        TransactionAttribute attribute = one.attribute();
        if (!(managerOf(one) instanceof PlatformTransactionManager manager && onStore.test(manager))) {
            return "its transaction is not on the store's DataSource";
        } else if (attribute.getPropagationBehavior() != TransactionDefinition.PROPAGATION_REQUIRED) {
            return "its @Transactional sets a propagation";
        } else if (attribute.getIsolationLevel() != TransactionDefinition.ISOLATION_DEFAULT) {
            return "its @Transactional sets an isolation";
        } else if (attribute.isReadOnly()) {
            return "its @Transactional is readOnly";
        } else if (attribute instanceof RuleBasedTransactionAttribute rules
                && rules.getRollbackRules().stream().anyMatch(NoRollbackRuleAttribute.class::isInstance)) {
            return "its @Transactional commits after some failures, by noRollbackFor";
        }
        // Such advice may choose the tenant, or hold a lock until the commit.
        return one.outside().stream()
                .map(this::classOf)
                .filter(type -> !type.startsWith("org.springframework.") && !type.startsWith("io.micrometer."))
                .findFirst()
                .map(type -> "the advice " + type + " runs around its transaction")
                .orElse(null);
    }

    private String classOf(Advisor advisor) {
        Class<?> aspect =
                advisor instanceof AspectJPrecedenceInformation named && beans.containsBean(named.getAspectName())
                        ? beans.getType(named.getAspectName())
                        : null;
        return (aspect != null ? aspect : advisor.getAdvice().getClass()).getName();
    }

    /** Qualifiers, configurers and primary beans all have a say, so only the interceptor knows. */
    private @Nullable Object managerOf(Declared one) {
        Method determine = requireNonNull(ReflectionUtils.findMethod(
                TransactionInterceptor.class, "determineTransactionManager", TransactionAttribute.class, Class.class));
        ReflectionUtils.makeAccessible(determine);
        return ReflectionUtils.invokeMethod(determine, one.interceptor(), one.attribute(), userClass);
    }
}
