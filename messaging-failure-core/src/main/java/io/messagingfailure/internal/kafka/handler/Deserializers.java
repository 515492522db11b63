package io.messagingfailure.internal.kafka.handler;

import java.lang.reflect.Field;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.ResolvableType;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.support.serializer.ErrorHandlingDeserializer;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Finds a deserializer: by the handler's own property, else the factory's instance, else by the factory's property. */
record Deserializers(
        ConsumerFactory<?, ?> factory,
        Map<String, Object> config,
        Set<String> overriddenKeys,
        ClassLoader classLoader) {

    /** The one that a consumer with this configuration would use, configured as it would be there. */
    DeserializerReader asForConsumer(Part part, HandlerCode handler) {
        ResolvableType any = ResolvableType.forClass(Object.class);
        try {
            Deserializer<?> instance = instance(part);
            if (instance == null) {
                return created(part, any, chosenClass(part));
            }
            DeserializerReader reader = new DeserializerReader(part, any, instance, isOurs(part, instance));
            return factoryConfiguresInstances() ? reader.configured(config) : reader;
        } catch (ClassNotFoundException | LinkageError | RuntimeException e) {
            throw cannotSetUp(part, handler, e);
        }
    }

    static InvalidHandlerException cannotSetUp(Part part, HandlerCode handler, Throwable e) {
        return new InvalidHandlerException(
                "The %s deserializer of the handler %s cannot be set up: %s".formatted(part, handler, e),
                "Check %s and that deserializer's own properties, on the ConsumerFactory and on the handler."
                        .formatted(part.property()),
                e);
    }

    DeserializerReader created(Part part, ResolvableType type, Class<?> chosen) {
        Deserializer<?> created = BeanUtils.instantiateClass(chosen, Deserializer.class);
        return new DeserializerReader(part, type, created, true).configured(config);
    }

    @Nullable
    Deserializer<?> instance(Part part) {
        if (overriddenKeys.contains(part.property())) {
            return null;
        }
        return part == Part.KEY ? factory.getKeyDeserializer() : factory.getValueDeserializer();
    }

    /** A supplier on the factory makes an instance for each caller, which is then ours to close. */
    @SuppressWarnings("ReferenceEquality")
    boolean isOurs(Part part, Deserializer<?> instance) {
        Deserializer<?> second = instance(part);
        if (second != instance) {
            Utils.closeQuietly(second, "spare deserializer");
        }
        return second != instance;
    }

    Class<?> chosenClass(Part part) throws ClassNotFoundException {
        Class<?> chosen = Objects.requireNonNullElse(classAt(part.property()), StringDeserializer.class);
        String prefix = "spring.deserializer.";
        if (chosen == ErrorHandlingDeserializer.class
                && !config.containsKey(prefix + part + ".function")
                && !config.containsKey(ErrorHandlingDeserializer.VALIDATOR_CLASS)) {
            // With nothing to add to its delegate it would only hide failures, and the delegate may be no choice.
            return Objects.requireNonNullElse(classAt(prefix + part + ".delegate.class"), chosen);
        }
        return chosen;
    }

    private @Nullable Class<?> classAt(String property) throws ClassNotFoundException {
        Object setting = config.get(property);
        if (setting == null) {
            return null;
        }
        return setting instanceof Class<?> type
                ? type
                : ClassUtils.forName(setting.toString().strip(), classLoader);
    }

    /** The factory has a setter for this, but no getter. */
    boolean factoryConfiguresInstances() {
        Field flag = ReflectionUtils.findField(DefaultKafkaConsumerFactory.class, "configureDeserializers");
        if (flag == null || !(factory instanceof DefaultKafkaConsumerFactory<?, ?>)) {
            return true;
        }
        ReflectionUtils.makeAccessible(flag);
        return !Boolean.FALSE.equals(ReflectionUtils.getField(flag, factory));
    }
}
