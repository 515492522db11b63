package io.messagingfailure.internal.kafka.handler;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.internal.json.JsonLibrary;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.springframework.core.ResolvableType;

/**
 * Chooses how a handler method's keys and values are read. Kafka's string and byte array deserializers stand for no
 * choice, which leaves it to the type.
 */
record PartReaders(Deserializers deserializers, Supplier<JsonLibrary> mapper) {

    private static final Log LOG = LogFactory.getLog(PartReaders.class);

    PartReader create(Part part, ResolvableType type, HandlerMethod handler) {
        try {
            Deserializer<?> instance = deserializers.instance(part);
            Class<?> chosen = instance != null ? instance.getClass() : deserializers.chosenClass(part);
            if (isNoChoice(chosen)) {
                return byType(part, type, chosen);
            }
            return instance != null
                    ? fromFactory(part, type, instance, handler)
                    : deserializers.created(part, type, chosen);
        } catch (InvalidHandlerException e) {
            throw e;
        } catch (ClassNotFoundException | LinkageError | RuntimeException e) {
            throw Deserializers.cannotSetUp(part, handler, e);
        }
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
        Map<String, Object> config = deserializers.config();
        Object encoding = config.getOrDefault(part.property() + ".encoding", config.get("deserializer.encoding"));
        TextReader texts = new TextReader(
                part,
                encoding == null ? UTF_8 : Charset.forName(encoding.toString().strip()));
        if (target == String.class) {
            return (topic, headers, bytes) -> texts.read(bytes);
        }
        JsonReader json = new JsonReader(mapper, type, texts);
        return part == Part.KEY
                ? (topic, headers, bytes) -> json.readKey(bytes)
                : (topic, headers, bytes) -> json.readValue(bytes);
    }

    /** A shared instance also serves the application's listeners, so it never sees this handler's properties. */
    private PartReader fromFactory(Part part, ResolvableType type, Deserializer<?> instance, HandlerMethod handler) {
        boolean ours = deserializers.isOurs(part, instance);
        if (!ours && !ConsumerConfig.configNames().containsAll(deserializers.overriddenKeys())) {
            LOG.warn(
                    "The properties of the handler %s do not reach the %s deserializer, an instance that the whole ConsumerFactory shares. Set %s on the handler to give it one of its own."
                            .formatted(handler, part, part.property()));
        }
        DeserializerReader reader = new DeserializerReader(part, type, instance, ours);
        return deserializers.factoryConfiguresInstances()
                ? reader.configured(
                        ours ? deserializers.config() : deserializers.factory().getConfigurationProperties())
                : reader;
    }
}
