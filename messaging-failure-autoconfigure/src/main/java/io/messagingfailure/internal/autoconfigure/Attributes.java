package io.messagingfailure.internal.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.kafka.handler.HandlerMethod;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.config.BeanExpressionContext;
import org.springframework.beans.factory.config.BeanExpressionResolver;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.util.ObjectUtils;

/** Resolves placeholders and expressions in the attributes of one handler's annotation. */
final class Attributes {

    private final ConfigurableBeanFactory beans;
    private final Environment environment;
    private final HandlerMethod method;

    Attributes(ConfigurableBeanFactory beans, Environment environment, HandlerMethod method) {
        this.beans = beans;
        this.environment = environment;
        this.method = method;
    }

    /** Empty if it is not set. */
    String text(String name, String value) {
        Object resolved = resolve(name, value);
        return resolved == null ? "" : resolved.toString().strip();
    }

    /** An expression may give an array or a collection. */
    List<String> list(String name, String[] values) {
        List<String> all = new ArrayList<>();
        for (String value : values) {
            Object resolved = resolve(name, value);
            if (resolved instanceof Collection<?> collection) {
                collection.forEach(element -> all.add(String.valueOf(element)));
            } else if (ObjectUtils.isArray(resolved)) {
                Arrays.stream(ObjectUtils.toObjectArray(resolved)).forEach(element -> all.add(String.valueOf(element)));
            } else if (resolved != null) {
                all.add(resolved.toString());
            }
        }
        return all;
    }

    /** Parses the attribute, or gives {@code fallback} if it is not set. */
    <T> T parse(String name, String value, Function<String, T> parser, T fallback) {
        String text = text(name, value);
        try {
            return text.isEmpty() ? fallback : parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw invalid(name, text, e);
        }
    }

    private @Nullable Object resolve(String name, String value) {
        try {
            String embedded = requireNonNull(beans.resolveEmbeddedValue(value));
            String text = environment.resolveRequiredPlaceholders(embedded);
            BeanExpressionResolver resolver = beans.getBeanExpressionResolver();
            return resolver == null ? text : resolver.evaluate(text, new BeanExpressionContext(beans, null));
        } catch (IllegalArgumentException | BeansException e) {
            throw invalid(name, value, e);
        }
    }

    InvalidSetupException invalid(String name, String value, Exception cause) {
        return new InvalidSetupException(
                "The attribute " + name + " of the handler " + method + " cannot be '" + value + "': "
                        + cause.getMessage(),
                "Correct the attribute, or the property or bean that it refers to.",
                cause);
    }
}
