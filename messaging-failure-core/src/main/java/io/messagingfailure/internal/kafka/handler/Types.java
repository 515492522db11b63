package io.messagingfailure.internal.kafka.handler;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Questions about the types that a handler declares, all asked at start-up. */
final class Types {

    private static final Set<Class<?>> VALUES =
            Set.of(String.class, UUID.class, BigDecimal.class, BigInteger.class, ZoneId.class);

    private Types() {}

    /** Whether the type mentions a variable to which the bean's class gives no value. */
    static boolean hasOpenVariable(Type type, Class<?> userClass) {
        Type[] parts = {};
        if (type instanceof TypeVariable<?>) {
            Type value = GenericTypeResolver.getTypeVariableMap(userClass).get(type);
            return value == null || hasOpenVariable(value, userClass);
        } else if (type instanceof ParameterizedType parameterized) {
            parts = parameterized.getActualTypeArguments();
        } else if (type instanceof WildcardType wildcard) {
            parts = wildcard.getLowerBounds().length > 0 ? wildcard.getLowerBounds() : wildcard.getUpperBounds();
        } else if (type instanceof GenericArrayType array) {
            parts = new Type[] {array.getGenericComponentType()};
        }
        return Arrays.stream(parts).anyMatch(part -> hasOpenVariable(part, userClass));
    }

    /** The method as each class and interface above {@code userClass} declares it. */
    static List<Method> declarations(Method method, Class<?> userClass) {
        return Stream.concat(Stream.of(userClass), ClassUtils.getAllInterfacesForClassAsSet(userClass).stream())
                .flatMap(type -> Arrays.stream(ReflectionUtils.getAllDeclaredMethods(type)))
                .filter(candidate ->
                        !candidate.isBridge() && candidate.getName().equals(method.getName()))
                .filter(candidate ->
                        AopUtils.getMostSpecificMethod(candidate, userClass).equals(method))
                .toList();
    }

    /** Whether the type is a single unchangeable value, which its text describes in full. */
    static boolean isScalar(Class<?> type) {
        return ClassUtils.isPrimitiveOrWrapper(type)
                || Enum.class.isAssignableFrom(type)
                || VALUES.contains(type)
                || (type.getPackageName().equals("java.time")
                        && !type.isArray()
                        && Modifier.isFinal(type.getModifiers()));
    }

    /** Whether the declaration alone proves that nothing inside such an object can change. */
    static boolean isDeeplyImmutable(ResolvableType type) {
        return isDeeplyImmutable(type, new HashSet<>());
    }

    private static boolean isDeeplyImmutable(ResolvableType type, Set<Class<?>> enclosing) {
        Class<?> raw = type.toClass();
        if (!raw.isRecord()) {
            return isScalar(raw);
        }
        if (!enclosing.add(raw)) {
            // A generic record may have other arguments here than where it is being checked.
            return !type.hasGenerics();
        }
        boolean immutable = Arrays.stream(raw.getRecordComponents())
                .allMatch(component ->
                        isDeeplyImmutable(ResolvableType.forType(component.getGenericType(), type), enclosing));
        enclosing.remove(raw);
        return immutable;
    }
}
