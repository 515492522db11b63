package io.messagingfailure.internal.kafka.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.internal.json.JsonLibrary;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.util.ClassUtils;

/**
 * Serializes keys or values as the application's producers do: by the factory's instance, else by its property. Kafka's
 * string and byte array serializers stand for no choice, which leaves it to the type.
 */
final class SendSerializer implements AutoCloseable {

    /** A JSON string that a handler reads the same without its quotes, such as a UUID or an enum. */
    private static final Pattern PLAIN_TEXT = Pattern.compile("\"([^\\s{\\[\"\\\\][^\"\\\\]*)\"");

    private final boolean key;
    private final String part;
    private final Serializer<Object> chosen;
    private final boolean ours;
    private final boolean byType;
    private final Supplier<JsonLibrary> mapper;

    /** @throws ClassNotFoundException if the property names no class */
    @SuppressWarnings("unchecked")
    SendSerializer(ProducerFactory<?, ?> factory, boolean key, Supplier<JsonLibrary> mapper, ClassLoader loader)
            throws ClassNotFoundException {
        this.part = key ? "key" : "value";
        this.key = key;
        this.mapper = mapper;
        Map<String, Object> config = factory.getConfigurationProperties();
        Serializer<?> instance = key ? factory.getKeySerializer() : factory.getValueSerializer();
        Object setting = instance != null
                ? instance.getClass()
                : config.getOrDefault(part + ".serializer", StringSerializer.class);
        Class<?> type = setting instanceof Class<?> given
                ? given
                : ClassUtils.forName(setting.toString().strip(), loader);
        this.byType = type == StringSerializer.class || type == ByteArraySerializer.class;
        this.ours = instance == null || type == ByteArraySerializer.class;
        if (instance == null || ours) {
            instance = BeanUtils.instantiateClass(byType ? StringSerializer.class : type, Serializer.class);
            instance.configure(config, key);
        }
        this.chosen = (Serializer<Object>) instance;
    }

    /** The result is never an array that the caller still holds. */
    byte @Nullable [] serialize(String topic, Headers headers, @Nullable Object object) {
        try {
            if (byType && object != null && !(object instanceof String)) {
                if (object instanceof byte[] bytes) {
                    return bytes.clone();
                }
                byte[] json = mapper.get().write(object);
                if (key) {
                    Matcher text = PLAIN_TEXT.matcher(new String(json, UTF_8));
                    if (text.matches()) {
                        return chosen.serialize(topic, headers, text.group(1));
                    }
                }
                return json;
            }
            byte[] bytes = chosen.serialize(topic, headers, object);
            return bytes != null && object instanceof byte[] ? bytes.clone() : bytes;
        } catch (RuntimeException e) {
            throw new SerializationException(
                    "The " + part + " for the topic " + topic + ", "
                            + (object == null
                                    ? "null"
                                    : "a " + object.getClass().getName()) + ", cannot be serialized "
                            + (byType ? "as JSON" : "by " + chosen.getClass().getName()) + ".",
                    e);
        }
    }

    /** An instance on the factory serves the application's producers too, so it stays open. */
    @Override
    public void close() {
        if (ours) {
            chosen.close();
        }
    }
}
