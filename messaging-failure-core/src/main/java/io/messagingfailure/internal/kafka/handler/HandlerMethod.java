package io.messagingfailure.internal.kafka.handler;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.port.Decoded;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.AutowireCapableBeanFactory;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.util.ReflectionUtils;

/** A bean's method that is fit to be a handler. It is called through the bean's proxy, so that advice applies. */
public final class HandlerMethod implements HandlerCode {

    private final Object bean;
    private final Class<?> userClass;
    private final Method declared;
    private final Method invocable;
    private final Signature signature;
    private final String description;
    private final AdviceWatch watch;
    private final boolean advised;

    /** Null if the parameter asks for no validation. */
    private final @Nullable ItemValidator validator;

    private HandlerMethod(Object bean, Class<?> userClass, Method declared, AutowireCapableBeanFactory beans) {
        this.bean = bean;
        this.userClass = userClass;
        this.declared = declared;
        this.description = Arrays.stream(declared.getGenericParameterTypes())
                .map(type -> type.getTypeName().replaceAll("(?:\\w++[.$])++(?=\\w)", ""))
                .collect(Collectors.joining(", ", userClass.getName() + "." + declared.getName() + "(", ")"));
        this.signature = Signature.of(declared, userClass, description);
        this.invocable = invocable();
        ReflectionUtils.makeAccessible(invocable);
        this.validator = validator(beans);
        this.watch = new AdviceWatch(declared, userClass, description);
        this.advised = watch.install(bean);
    }

    /**
     * Checks a method and prepares to call it.
     *
     * @param bean the bean, which may be a JDK or a CGLIB proxy
     * @param userClass the class behind the proxy
     * @param method the method as that class declares or inherits it
     * @param beans has the application's {@code Validator}, and what its constraints need
     * @throws InvalidHandlerException if its signature is not a handler's, the proxy cannot reach it, its advice
     *     cannot be watched, or the validation that it asks for cannot run
     */
    public static HandlerMethod of(Object bean, Class<?> userClass, Method method, AutowireCapableBeanFactory beans) {
        return new HandlerMethod(bean, userClass, AopUtils.getMostSpecificMethod(method, userClass), beans);
    }

    /**
     * Finds the method that an annotation on a class stands for. Static methods, those of {@link Object} and those
     * inherited from the JDK do not count.
     *
     * @throws InvalidHandlerException unless there is exactly one
     */
    public static Method onlyPublicMethod(Class<?> userClass) {
        List<Method> methods = Arrays.stream(userClass.getMethods())
                .map(BridgeMethodResolver::findBridgedMethod)
                .filter(method -> !method.isSynthetic() && !Modifier.isStatic(method.getModifiers()))
                .filter(method -> !ReflectionUtils.isObjectMethod(method))
                .filter(method -> !method.getDeclaringClass().getName().startsWith("java."))
                .distinct()
                .toList();
        if (methods.size() != 1) {
            throw new InvalidHandlerException(
                    "@BatchHandler is on the class %s, which must then have one public method, but it has %s."
                            .formatted(
                                    userClass.getName(),
                                    methods.isEmpty()
                                            ? "none"
                                            : methods.stream()
                                                    .map(Method::getName)
                                                    .sorted()
                                                    .toList()),
                    "Move @BatchHandler to the method that handles the messages.");
        }
        return methods.get(0);
    }

    private Method invocable() {
        Method reachable = Stream.concat(Stream.of(declared), Types.declarations(declared, userClass).stream())
                .filter(candidate -> candidate.getDeclaringClass().isInstance(bean))
                .findFirst()
                .orElseThrow(
                        () -> new InvalidHandlerException(
                                "The handler %s is on none of the interfaces that its bean's proxy implements."
                                        .formatted(description),
                                "Declare the method on one of the bean's interfaces, or set spring.aop.proxy-target-class=true."
                                        + " For a scoped proxy, use TARGET_CLASS and return the handler's class from the @Bean method."));
        if (AopUtils.isCglibProxy(bean) && !overridable(reachable, bean.getClass())) {
            throw new InvalidHandlerException(
                    "The handler %s is private, final or otherwise out of reach of its bean's proxy, so it would run without the bean's fields and without advice such as @Transactional."
                            .formatted(description),
                    "Make the method public and not final (in Kotlin, open).");
        }
        return reachable;
    }

    private @Nullable ItemValidator validator(AutowireCapableBeanFactory beans) {
        ValidationRequest request = ValidationRequest.of(declared, userClass, description);
        if (request.isEmpty()) {
            return null;
        }
        Object target = bean;
        while (AopProxyUtils.getSingletonTarget(target) != null) {
            target = requireNonNull(AopProxyUtils.getSingletonTarget(target));
        }
        try {
            return new ItemValidator(
                    request, beans, target, userClass.isInstance(target) ? declared : invocable, takesOne());
        } catch (NoClassDefFoundError | RuntimeException e) {
            throw new InvalidHandlerException(
                    "The handler %s asks for Bean Validation, which cannot run: %s".formatted(description, e),
                    "Add spring-boot-starter-validation if it is missing. Otherwise correct the parameter's annotations.",
                    e);
        }
    }

    private static boolean overridable(Method method, Class<?> subclass) {
        int modifiers = method.getModifiers();
        Class<?> owner = method.getDeclaringClass();
        boolean samePackage = owner.getPackageName().equals(subclass.getPackageName())
                && Objects.equals(owner.getClassLoader(), subclass.getClassLoader());
        return !Modifier.isFinal(modifiers)
                && !Modifier.isPrivate(modifiers)
                && (Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers) || samePackage);
    }

    @Override
    public boolean takesOne() {
        return signature.shape() == Signature.Shape.ONE;
    }

    @Override
    public @Nullable TransactionAttribute transactionAttribute() {
        return new AnnotationTransactionAttributeSource(false).getTransactionAttribute(invocable, userClass);
    }

    @Override
    public Optional<String> retryAnnotation() {
        return RetryAnnotations.find(declared, userClass);
    }

    Signature signature() {
        return signature;
    }

    /** Validates the items and calls the method. Throws as {@link io.messagingfailure.internal.port.Handler#handle} does. */
    void invoke(List<Decoded.Item> items) throws Throwable {
        Object argument = signature.argument(items);
        if (validator != null) {
            validator.validate(items, argument);
        }
        AdvisedCall call = new AdvisedCall(watch, signature, items);
        try {
            AdviceWatch.within(advised ? call : null, () -> invokeBean(argument));
            call.requireSuccess();
        } catch (Throwable e) {
            throw call.report(e, argument);
        }
    }

    /** Throws what the method threw without the wrappers of reflection and proxies. */
    private @Nullable Object invokeBean(Object argument) throws Throwable {
        try {
            return invocable.invoke(bean, argument);
        } catch (InvocationTargetException e) {
            Throwable thrown = e.getTargetException();
            boolean proxied = Proxy.isProxyClass(bean.getClass()) || AopUtils.isCglibProxy(bean);
            Throwable cause = thrown.getCause();
            throw proxied && thrown instanceof UndeclaredThrowableException && cause != null ? cause : thrown;
        }
    }

    /** Names the class, the method and its parameter. */
    @Override
    public String toString() {
        return description;
    }
}
