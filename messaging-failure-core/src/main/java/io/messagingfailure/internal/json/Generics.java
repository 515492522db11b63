package io.messagingfailure.internal.json;

import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.springframework.core.ResolvableType;

/** Builds a library's description of a type, with variables and wildcards replaced by what they stand for. */
record Generics<T>(Function<Class<?>, T> plain, UnaryOperator<T> array, BiFunction<Class<?>, List<T>, T> generic) {

    T describe(ResolvableType type) {
        return describe(type, new HashSet<>());
    }

    private T describe(ResolvableType type, Set<Type> enclosing) {
        if (type.isArray()) {
            return array.apply(describe(type.getComponentType(), enclosing));
        }
        Class<?> raw = type.toClass();
        if (!type.hasGenerics() || !enclosing.add(type.getType())) {
            return plain.apply(raw);
        }
        ResolvableType[] generics = type.getGenerics();
        List<T> arguments = new ArrayList<>();
        for (int i = 0; i < generics.length; i++) {
            ResolvableType bound = ResolvableType.forClass(raw).getGeneric(i);
            arguments.add(describe(generics[i].resolve() == null ? bound : generics[i], enclosing));
        }
        enclosing.remove(type.getType());
        return generic.apply(raw, arguments);
    }
}
