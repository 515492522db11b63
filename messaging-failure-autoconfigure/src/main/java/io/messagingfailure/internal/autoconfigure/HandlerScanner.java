package io.messagingfailure.internal.autoconfigure;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.internal.kafka.handler.HandlerMethod;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.annotation.AnnotatedBeanDefinition;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;

/**
 * Finds the beans' handlers. A bean that does not exist yet is created only if its declared type has a handler, or if
 * one of the application's classes of that type has.
 */
final class HandlerScanner {

    /** @param defaultName the name to use if the annotation gives none */
    record Found(BatchHandler annotation, HandlerMethod method, String defaultName) {}

    private final ConfigurableListableBeanFactory beans;
    private final HandlerClasses classes;
    private final List<Found> found = new ArrayList<>();

    private HandlerScanner(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        this.classes = new HandlerClasses(beans.getBeanClassLoader());
    }

    static List<Found> scan(ConfigurableListableBeanFactory beans) {
        HandlerScanner scanner = new HandlerScanner(beans);
        for (String listed : beans.getBeanNamesForType(Object.class)) {
            String name = BeanFactoryUtils.transformedBeanName(listed);
            if (!ScopedProxyUtils.isScopedTarget(name)) {
                scanner.add(name, scanner.classOf(name));
                if (beans.isFactoryBean(name)) {
                    String factory = BeanFactory.FACTORY_BEAN_PREFIX + name;
                    scanner.add(factory, Objects.requireNonNullElse(beans.getType(factory), Object.class));
                }
            }
        }
        return scanner.found;
    }

    private void add(String name, Class<?> type) {
        if (HandlerClasses.isFramework(type.getName()) || !AnnotationUtils.isCandidateClass(type, BatchHandler.class)) {
            return;
        }
        Class<?> userClass = ClassUtils.getUserClass(type);
        Map<Method, BatchHandler> methods = handlersOf(userClass);
        String beanName = BeanFactoryUtils.transformedBeanName(name);
        methods.forEach((method, annotation) -> found.add(new Found(
                annotation,
                HandlerMethod.of(beans.getBean(name), userClass, method, beans),
                methods.size() == 1 ? beanName : beanName + "-" + method.getName())));
    }

    /** The class behind the bean's proxies, or its declared type where that tells as much. */
    private Class<?> classOf(String beanName) {
        String scoped = ScopedProxyUtils.getTargetBeanName(beanName);
        String name = beans.containsLocalBean(scoped) ? scoped : beanName;
        if (beans.containsSingleton(name) && !beans.isFactoryBean(name)) {
            return classOfInstance(name);
        }
        Class<?> declared = Objects.requireNonNullElse(AutoProxyUtils.determineTargetClass(beans, name), Object.class);
        List<Class<?>> possible = handlerClassesBelow(declared, name);
        try {
            return possible.isEmpty() ? declared : classOfInstance(name);
        } catch (BeansException | IllegalStateException e) {
            List<String> unaccounted = possible.stream()
                    .filter(type -> beans.getBeanNamesForType(type).length == 0)
                    .map(Class::getName)
                    .toList();
            if (unaccounted.isEmpty() || !handlersOf(declared).isEmpty()) {
                return declared;
            }
            throw new InvalidSetupException(
                    "The bean '%s' is declared as %s, so it may be the handler %s. It cannot be created now to find out."
                            .formatted(beanName, declared.getName(), String.join(" or ", unaccounted)),
                    "Declare the bean's own class as the return type of its @Bean method.",
                    e);
        }
    }

    /** A proxy that is not Spring's does not say what it stands for, but the bean's definition may. */
    private Class<?> classOfInstance(String name) {
        Class<?> type = AopProxyUtils.ultimateTargetClass(beans.getBean(name));
        if (Proxy.isProxyClass(type) && beans.containsBeanDefinition(name) && !beans.isFactoryBean(name)) {
            Class<?> defined =
                    beans.getMergedBeanDefinition(name).getResolvableType().toClass();
            return defined.isAssignableFrom(type) ? type : defined;
        }
        return type;
    }

    private List<Class<?>> handlerClassesBelow(Class<?> declared, String name) {
        if (Modifier.isFinal(declared.getModifiers()) || !beans.containsBeanDefinition(name)) {
            return List.of();
        }
        return packagesToSearch(name).stream()
                .flatMap(packageName -> classes.in(packageName).stream())
                .filter(type -> type != declared && declared.isAssignableFrom(type))
                .distinct()
                .toList();
    }

    /** The application's packages and that of the code that makes the bean, or none if no such code hides its class. */
    private Set<String> packagesToSearch(String name) {
        BeanDefinition definition = beans.getBeanDefinition(name);
        String maker =
                definition instanceof AnnotatedBeanDefinition annotated && annotated.getFactoryMethodMetadata() != null
                        ? annotated.getFactoryMethodMetadata().getDeclaringClassName()
                        : Objects.requireNonNullElse(definition.getBeanClassName(), "");
        boolean madeByCode = definition.getFactoryMethodName() != null
                || beans.isFactoryBean(name)
                || (definition instanceof AbstractBeanDefinition supplied && supplied.getInstanceSupplier() != null);
        Set<String> packages = new LinkedHashSet<>();
        boolean frameworksOwn = definition.getFactoryMethodName() != null && HandlerClasses.isFramework(maker);
        if (madeByCode && !frameworksOwn) {
            if (AutoConfigurationPackages.has(beans)) {
                packages.addAll(AutoConfigurationPackages.get(beans));
            }
            if (!HandlerClasses.isFramework(maker)) {
                packages.add(ClassUtils.getPackageName(maker));
            }
        }
        return packages;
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
