package io.messagingfailure.internal.kafka.handler;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedArrayType;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.AnnotatedWildcardType;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotatedMethod;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.validation.annotation.Validated;

/**
 * What a handler's parameter asks of Bean Validation. It goes by names, since that library is optional.
 *
 * @param keys whether the keys are validated as beans
 * @param values whether the values are
 * @param parameter whether the parameter or its type arguments have constraints of their own, such as {@code @NotBlank}
 */
record ValidationRequest(boolean keys, boolean values, boolean parameter, List<Class<?>> groups) {

    private static final String VALID = "jakarta.validation.Valid";

    /** @throws InvalidHandlerException if it asks in a way that no validator understands */
    static ValidationRequest of(Method method, Class<?> userClass, String description) {
        List<Annotation> onKeys = new ArrayList<>();
        List<Annotation> onValues = new ArrayList<>(
                Arrays.asList(new AnnotatedMethod(method).getMethodParameters()[0].getParameterAnnotations()));
        for (Method declaration : Types.declarations(method, userClass)) {
            collect(declaration.getAnnotatedParameterTypes()[0], onValues, onKeys);
        }
        List<Annotation> all = Stream.concat(onKeys.stream(), onValues.stream()).toList();
        if (all.stream().anyMatch(each -> each.annotationType().getName().startsWith("javax.validation."))) {
            throw new InvalidHandlerException(
                    "The handler " + description + " uses javax.validation, which today's validators ignore.",
                    "Use the annotations of jakarta.validation, on the handler and on its payload.");
        }
        Validated onParameter = MergedAnnotations.from(onValues.toArray(Annotation[]::new))
                .get(Validated.class)
                .synthesize(found -> found.isPresent())
                .orElse(null);
        List<Class<?>> groups = Stream.of(
                        onParameter,
                        AnnotatedElementUtils.findMergedAnnotation(method, Validated.class),
                        AnnotatedElementUtils.findMergedAnnotation(userClass, Validated.class))
                .filter(Objects::nonNull)
                .findFirst()
                .map(validated -> List.of(validated.value()))
                .orElse(List.of());
        // Only the validation of parameters converts groups.
        boolean converts = has(all, "jakarta.validation.groups.ConvertGroup");
        return new ValidationRequest(
                !converts && has(onKeys, VALID),
                !converts && (onParameter != null || has(onValues, VALID)),
                converts || has(all, "jakarta.validation.Constraint"),
                groups);
    }

    private static void collect(AnnotatedType type, List<Annotation> found, List<Annotation> onKeys) {
        found.addAll(Arrays.asList(type.getAnnotations()));
        if (type instanceof AnnotatedParameterizedType generic) {
            AnnotatedType[] arguments = generic.getAnnotatedActualTypeArguments();
            boolean record = ResolvableType.forType(type.getType()).toClass() == ConsumerRecord.class;
            for (int i = 0; i < arguments.length; i++) {
                collect(arguments[i], record && i == 0 ? onKeys : found, onKeys);
            }
        } else if (type instanceof AnnotatedArrayType array) {
            collect(array.getAnnotatedGenericComponentType(), found, onKeys);
        } else if (type instanceof AnnotatedWildcardType wildcard) {
            Arrays.stream(wildcard.getAnnotatedUpperBounds()).forEach(bound -> collect(bound, found, onKeys));
        }
    }

    /** Also looks at meta-annotations, and inside the containers of repeated annotations. */
    private static boolean has(List<Annotation> annotations, String name) {
        return annotations.stream()
                .anyMatch(each -> MergedAnnotations.from(each).isPresent(name));
    }

    boolean isEmpty() {
        return !keys && !values && !parameter;
    }
}
