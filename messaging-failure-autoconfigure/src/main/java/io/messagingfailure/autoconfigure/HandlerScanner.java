package io.messagingfailure.autoconfigure;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.kafka.handler.HandlerMethod;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;

/** Finds the beans' handlers. It goes by type, so lazy beans are found too, and only those with a handler are created. */
final class HandlerScanner {

    /** @param defaultName the name to use if the annotation gives none */
    record Found(BatchHandler annotation, HandlerMethod method, String defaultName) {}

    private HandlerScanner() {}

    static List<Found> scan(ConfigurableListableBeanFactory beans) {
        List<Found> found = new ArrayList<>();
        for (String name : beans.getBeanNamesForType(Object.class)) {
            Class<?> type =
                    ScopedProxyUtils.isScopedTarget(name) ? null : AutoProxyUtils.determineTargetClass(beans, name);
            if (type != null
                    && !type.getName().startsWith("org.springframework.")
                    && AnnotationUtils.isCandidateClass(type, BatchHandler.class)) {
                Map<Method, BatchHandler> methods = handlersOf(ClassUtils.getUserClass(type));
                methods.forEach((method, annotation) -> found.add(new Found(
                        annotation,
                        HandlerMethod.of(beans.getBean(name), method),
                        methods.size() == 1 ? name : name + "-" + method.getName())));
            }
        }
        return found;
    }

    private static Map<Method, BatchHandler> handlersOf(Class<?> type) {
        Map<Method, BatchHandler> methods =
                MethodIntrospector.selectMethods(type, (MethodIntrospector.MetadataLookup<BatchHandler>)
                        method -> AnnotatedElementUtils.findMergedAnnotation(method, BatchHandler.class));
        BatchHandler onClass = AnnotatedElementUtils.findMergedAnnotation(type, BatchHandler.class);
        if (onClass == null) {
            return methods;
        }
        if (!methods.isEmpty()) {
            throw new InvalidSetupException(
                    "@BatchHandler is on both the class " + type.getName() + " and one of its methods.",
                    "Remove it from the class.");
        }
        return Map.of(HandlerMethod.onlyPublicMethod(type), onClass);
    }
}
