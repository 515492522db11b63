package io.messagingfailure.internal.kafka.handler;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;

/** Finds the annotations that run a method again, or answer its failure with a fallback. Their libraries are optional. */
public final class RetryAnnotations {

    private static final Set<String> RETRYING = Set.of(
            "org.springframework.resilience.annotation.Retryable",
            "org.springframework.retry.annotation.Retryable",
            "io.github.resilience4j.retry.annotation.Retry");

    private RetryAnnotations() {}

    /** Describes the first one on the method, its class, or what they inherit from. */
    public static Optional<String> find(Method method, Class<?> userClass) {
        return Stream.<AnnotatedElement>of(method, userClass)
                .flatMap(element -> MergedAnnotations.from(element, SearchStrategy.TYPE_HIERARCHY).stream())
                .filter(found -> RETRYING.contains(found.getType().getName()) || hasFallback(found))
                .findFirst()
                .map(found -> "@" + found.getRoot().getType().getSimpleName()
                        + (hasFallback(found) ? " with a fallbackMethod" : ""));
    }

    private static boolean hasFallback(MergedAnnotation<?> found) {
        return found.getType().getName().startsWith("io.github.resilience4j.")
                && !found.getValue("fallbackMethod", String.class).orElse("").isEmpty();
    }
}
