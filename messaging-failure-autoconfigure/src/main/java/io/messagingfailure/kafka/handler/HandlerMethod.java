package io.messagingfailure.kafka.handler;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** A bean's method that is fit to be a handler. It is called through the bean's proxy, so that advice applies. */
public final class HandlerMethod {

    private final Object bean;
    private final Method invocable;
    private final Signature signature;
    private final String description;

    private HandlerMethod(Object bean, Method invocable, Signature signature, String description) {
        this.bean = bean;
        this.invocable = invocable;
        this.signature = signature;
        this.description = description;
    }

    /**
     * Checks a method and prepares to call it.
     *
     * @param bean the bean, which may be a JDK or a CGLIB proxy
     * @param method the method as the user's class declares or inherits it
     * @throws InvalidHandlerException if its signature is not a handler's, or the proxy cannot reach it
     */
    public static HandlerMethod of(Object bean, Method method) {
        Class<?> userClass = ClassUtils.getUserClass(AopProxyUtils.ultimateTargetClass(bean));
        Method declared = AopUtils.getMostSpecificMethod(method, userClass);
        String description = Arrays.stream(declared.getGenericParameterTypes())
                .map(type -> type.getTypeName().replaceAll("(?:\\w++[.$])++(?=\\w)", ""))
                .collect(Collectors.joining(", ", userClass.getName() + "." + declared.getName() + "(", ")"));
        Signature signature = Signature.of(declared, userClass, description);
        Method invocable = declared;
        if (Proxy.isProxyClass(bean.getClass())) {
            invocable = onInterface(bean, declared, userClass, description);
        } else if (AopUtils.isCglibProxy(bean) && !overridable(declared, bean.getClass())) {
            throw new InvalidHandlerException(
                    "The handler %s is private, final or otherwise out of reach of its bean's proxy, so it would run without the bean's fields and without advice such as @Transactional."
                            .formatted(description),
                    "Make the method public and not final (in Kotlin, open).");
        }
        ReflectionUtils.makeAccessible(invocable);
        return new HandlerMethod(bean, invocable, signature, description);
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

    private static Method onInterface(Object proxy, Method declared, Class<?> userClass, String description) {
        return Arrays.stream(proxy.getClass().getInterfaces())
                .flatMap(type -> Arrays.stream(type.getMethods()))
                .filter(candidate ->
                        AopUtils.getMostSpecificMethod(candidate, userClass).equals(declared))
                .findFirst()
                .orElseThrow(
                        () -> new InvalidHandlerException(
                                "The handler %s is on none of the interfaces that its bean's proxy implements."
                                        .formatted(description),
                                "Declare the method on one of the bean's interfaces, or set spring.aop.proxy-target-class=true."));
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

    /** Whether the method takes one message, and not a batch. */
    public boolean takesOne() {
        return signature.shape() == Signature.Shape.ONE;
    }

    /** What {@code @Transactional} on the method or its class asks for, if there is one. */
    public @Nullable TransactionAttribute transactionAttribute() {
        return new AnnotationTransactionAttributeSource(false)
                .getTransactionAttribute(invocable, AopProxyUtils.ultimateTargetClass(bean));
    }

    Signature signature() {
        return signature;
    }

    /** Calls the method and throws what it threw, without the wrappers of reflection and of proxies. */
    void invoke(Object argument) throws Throwable {
        try {
            invocable.invoke(bean, argument);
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
