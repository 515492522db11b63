package io.messagingfailure.internal.kafka.handler;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.StringNode;

/** Reads one type from JSON with a copy of the application's mapper, which refuses what it would otherwise misread. */
final class JsonReader {

    private final ObjectReader reader;
    private final ResolvableType type;
    private final TextReader texts;
    private final @Nullable Function<JsonParser, PropertyWatch> properties;
    private final boolean number;
    private final boolean viaText;

    /** @throws InvalidHandlerException if the type relies on annotations that the mapper ignores */
    JsonReader(JsonMapper applicationMapper, ResolvableType type, TextReader texts) {
        JsonMapper mapper = Timestamps.strict(applicationMapper)
                .addModule(WholeNumbers.module(applicationMapper))
                .addModule(NumberRanges.module(applicationMapper))
                .addModule(Timestamps.module())
                .build();
        JavaType target = Types.forJackson(type, mapper.getTypeFactory());
        Jackson2Annotations.refuse(target, mapper._deserializationContext());
        this.reader = mapper.readerFor(target).with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
        this.type = type;
        this.texts = texts;
        this.properties = KnownProperties.watches(target, mapper);
        Class<?> boxed = ClassUtils.resolvePrimitiveIfNecessary(type.toClass());
        this.number = Number.class.isAssignableFrom(boxed);
        // Given bytes, Jackson would take the binary integer 49 for the digit 1 in UTF-32.
        this.viaText = number || !texts.charset().equals(UTF_8);
    }

    Object readValue(byte[] bytes) {
        if (viaText) {
            return read(reader.createParser(text(bytes)));
        }
        try {
            return read(reader.createParser(bytes));
        } catch (StreamReadException e) {
            // If the bytes are no UTF-8, this throws the message that names the setting, which Jackson does not know.
            texts.read(bytes);
            throw e;
        }
    }

    /** Also accepts a string without its quotes, which is how producers send a UUID or an enum as a key. */
    Object readKey(byte[] bytes) {
        String text = text(bytes);
        boolean bare = !number && !text.isEmpty() && text.charAt(0) > ' ' && "{[\"".indexOf(text.charAt(0)) < 0;
        try {
            return bare ? present(reader.readValue(StringNode.valueOf(text))) : read(reader.createParser(text));
        } catch (JacksonException e) {
            throw new UndecodableRecordException(
                    "The key is neither the JSON nor the text of a %s. If keys are binary, set key.deserializer."
                            .formatted(type),
                    e);
        }
    }

    private Object read(JsonParser parser) {
        try (parser) {
            return present(
                    properties == null
                            ? reader.readValue(parser)
                            : properties.apply(parser).read(reader, texts.part()));
        }
    }

    private String text(byte[] bytes) {
        String text = texts.read(bytes);
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    private Object present(@Nullable Object result) {
        if (result == null) {
            throw new UndecodableRecordException(
                    "The %s reads as JSON null, not as a %s.".formatted(texts.part(), type));
        }
        return result;
    }
}
