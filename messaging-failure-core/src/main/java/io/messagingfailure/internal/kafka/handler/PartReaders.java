package io.messagingfailure.internal.kafka.handler;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Field;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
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
import tools.jackson.databind.json.JsonMapper;

/**
 * Chooses how keys and values are read: by the handler's own property, else by the factory's instance, else by the
 * factory's property. Kafka's string and byte array deserializers stand for no choice, which leaves it to the type.
 */
record PartReaders(
        ConsumerFactory<?, ?> factory,
        Map<String, Object> config,
        Set<String> overriddenKeys,
        Supplier<JsonMapper> mapper,
        ClassLoader classLoader) {

    private static final Log LOG = LogFactory.getLog(PartReaders.class);

    PartReader create(Part part, ResolvableType type, HandlerMethod handler) {
        try {
            Deserializer<?> instance = overriddenKeys.contains(part.property()) ? null : instanceOnFactory(part);
            Class<?> chosen = instance != null ? instance.getClass() : chosenClass(part);
            if (isNoChoice(chosen)) {
                return byType(part, type, chosen);
            }
            if (instance != null) {
                return fromFactory(part, type, instance, handler);
            }
            Deserializer<?> created = BeanUtils.instantiateClass(chosen, Deserializer.class);
            return new DeserializerReader(part, type, created, true).configured(config);
        } catch (InvalidHandlerException e) {
            throw e;
        } catch (ClassNotFoundException | LinkageError | RuntimeException e) {
            throw new InvalidHandlerException(
                    "The %s deserializer of the handler %s cannot be set up: %s".formatted(part, handler, e),
                    "Check %s and that deserializer's own properties, on the ConsumerFactory and on the handler."
                            .formatted(part.property()),
                    e);
        }
    }

    private @Nullable Deserializer<?> instanceOnFactory(Part part) {
        return part == Part.KEY ? factory.getKeyDeserializer() : factory.getValueDeserializer();
    }

    private Class<?> chosenClass(Part part) throws ClassNotFoundException {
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

    private static boolean isNoChoice(Class<?> deserializer) {
        return deserializer == StringDeserializer.class || deserializer == ByteArrayDeserializer.class;
    }

    private PartReader byType(Part part, ResolvableType type, Class<?> deserializer) {
        Class<?> target = type.toClass();
        if (part == Part.KEY && target == Object.class) {
            target = deserializer == ByteArrayDeserializer.class ? byte[].class : String.class;
        }
        if (target == byte[].class) {
            return (topic, headers, bytes) -> bytes.clone();
        }
        Object encoding = config.getOrDefault(part.property() + ".encoding", config.get("deserializer.encoding"));
        TextReader texts = new TextReader(
                part,
                encoding == null ? UTF_8 : Charset.forName(encoding.toString().strip()));
        if (target == String.class) {
            return (topic, headers, bytes) -> texts.read(bytes);
        }
        JsonReader json = new JsonReader(mapper.get(), type, texts);
        return part == Part.KEY
                ? (topic, headers, bytes) -> json.readKey(bytes)
                : (topic, headers, bytes) -> json.readValue(bytes);
    }

    /**
     * A supplier on the factory makes an instance for each caller, which is then ours. Any other instance also serves
     * the application's listeners, so it is never closed and never sees this handler's properties.
     */
    @SuppressWarnings("ReferenceEquality")
    private PartReader fromFactory(Part part, ResolvableType type, Deserializer<?> instance, HandlerMethod handler) {
        Deserializer<?> second = instanceOnFactory(part);
        boolean ours = second != instance;
        if (ours) {
            Utils.closeQuietly(second, "spare deserializer");
        } else if (!ConsumerConfig.configNames().containsAll(overriddenKeys)) {
            LOG.warn(
                    "The properties of the handler %s do not reach the %s deserializer, an instance that the whole ConsumerFactory shares. Set %s on the handler to give it one of its own."
                            .formatted(handler, part, part.property()));
        }
        DeserializerReader reader = new DeserializerReader(part, type, instance, ours);
        return factoryConfiguresInstances()
                ? reader.configured(ours ? config : factory.getConfigurationProperties())
                : reader;
    }

    /** The factory has a setter for this, but no getter. */
    private boolean factoryConfiguresInstances() {
        Field flag = ReflectionUtils.findField(DefaultKafkaConsumerFactory.class, "configureDeserializers");
        if (flag == null || !(factory instanceof DefaultKafkaConsumerFactory<?, ?>)) {
            return true;
        }
        ReflectionUtils.makeAccessible(flag);
        return !Boolean.FALSE.equals(ReflectionUtils.getField(flag, factory));
    }
}
