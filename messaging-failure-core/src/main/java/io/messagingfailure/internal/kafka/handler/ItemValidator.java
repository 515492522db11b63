package io.messagingfailure.internal.kafka.handler;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.InvalidItemException;
import jakarta.validation.ConstraintViolation;
import jakarta.validation.ConstraintViolationException;
import jakarta.validation.ElementKind;
import jakarta.validation.Path;
import jakarta.validation.Validation;
import jakarta.validation.ValidationException;
import jakarta.validation.Validator;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.AutowireCapableBeanFactory;
import org.springframework.util.ObjectUtils;
import org.springframework.validation.beanvalidation.SpringConstraintValidatorFactory;

/**
 * Runs Bean Validation on a call's items. It runs in the call and not with decoding, so that a constraint that asks the
 * database sees the tenant and what earlier calls wrote. It is loaded only for a handler that asks for it.
 */
final class ItemValidator {

    private final Validator validator;
    private final ValidationRequest request;
    private final Class<?>[] groups;
    private final Object target;
    private final Method method;
    private final boolean takesOne;

    /**
     * @param target an object that has {@code method}
     * @throws ValidationException if there is no validator, or the method's constraints are not allowed
     */
    ItemValidator(
            ValidationRequest request,
            AutowireCapableBeanFactory beans,
            Object target,
            Method method,
            boolean takesOne) {
        this.validator = beans.getBeanProvider(Validator.class)
                .getIfUnique(() -> Validation.byDefaultProvider()
                        .configure()
                        .constraintValidatorFactory(new SpringConstraintValidatorFactory(beans))
                        .buildValidatorFactory()
                        .getValidator());
        this.request = request;
        this.groups = request.groups().toArray(Class<?>[]::new);
        this.target = target;
        this.method = method;
        this.takesOne = takesOne;
        if (request.parameter()
                && validator
                                .getConstraintsForClass(target.getClass())
                                .getConstraintsForMethod(method.getName(), method.getParameterTypes())
                        == null) {
            throw new ValidationException("The constraints are not on a method of "
                    + target.getClass().getName());
        }
    }

    /**
     * @param argument what the method is about to get, which holds {@code items}
     * @throws ApplyItemException naming the invalid items
     * @throws ConstraintViolationException if only the batch as a whole is invalid
     */
    void validate(List<Decoded.Item> items, Object argument) {
        Map<Integer, Set<ConstraintViolation<?>>> byIndex = new HashMap<>();
        Set<ConstraintViolation<?>> ofBatch = new HashSet<>();
        if (request.parameter()) {
            for (var violation :
                    validator.forExecutables().validateParameters(target, method, new Object[] {argument}, groups)) {
                Integer index = takesOne ? Integer.valueOf(0) : indexIn(violation.getPropertyPath());
                (index == null ? ofBatch : byIndex.computeIfAbsent(index, i -> new HashSet<>())).add(violation);
            }
        }
        List<ItemFailure> failures = new ArrayList<>();
        for (int i = 0; i < items.size(); i++) {
            Set<ConstraintViolation<?>> violations = byIndex.containsKey(i)
                    ? byIndex.get(i)
                    : violationsOf(items.get(i).argument());
            if (!violations.isEmpty()) {
                failures.add(
                        new ItemFailure(ApplyItemException.index(i), new InvalidItemException(exception(violations))));
            }
        }
        if (!failures.isEmpty()) {
            throw ApplyItemException.failAndReplayOthers(failures);
        }
        if (!ofBatch.isEmpty()) {
            throw exception(ofBatch);
        }
    }

    private Set<ConstraintViolation<?>> violationsOf(Object item) {
        Set<ConstraintViolation<?>> found = new HashSet<>();
        if (request.keys() && item instanceof ConsumerRecord<?, ?> record) {
            cascade(record.key(), found);
        }
        if (request.values()) {
            cascade(item instanceof ConsumerRecord<?, ?> record ? record.value() : item, found);
        }
        return found;
    }

    /** A validator does not look inside a container that is its root. */
    private void cascade(@Nullable Object part, Set<ConstraintViolation<?>> found) {
        Object bean = ObjectUtils.unwrapOptional(part);
        if (bean == null) {
            return;
        }
        found.addAll(validator.validate(bean, groups));
        if (bean instanceof Collection<?> elements) {
            elements.forEach(element -> cascade(element, found));
        } else if (bean instanceof Map<?, ?> map) {
            map.values().forEach(element -> cascade(element, found));
        } else if (bean instanceof Object[] elements) {
            Arrays.stream(elements).forEach(element -> cascade(element, found));
        }
    }

    private static @Nullable Integer indexIn(Path path) {
        for (Path.Node node : path) {
            if (node.isInIterable()) {
                return node.getIndex();
            }
        }
        return null;
    }

    private static ConstraintViolationException exception(Set<ConstraintViolation<?>> violations) {
        return new ConstraintViolationException(
                violations.stream().map(ItemValidator::describe).sorted().collect(Collectors.joining(", ")),
                violations);
    }

    /** Leaves out the method and the item's place in the batch, which say nothing about the message. */
    private static String describe(ConstraintViolation<?> violation) {
        StringJoiner property = new StringJoiner(".", "", ": ").setEmptyValue("");
        for (Path.Node node : violation.getPropertyPath()) {
            if (node.getKind() == ElementKind.PROPERTY) {
                property.add(node.getName());
            }
        }
        return property + violation.getMessage();
    }
}
