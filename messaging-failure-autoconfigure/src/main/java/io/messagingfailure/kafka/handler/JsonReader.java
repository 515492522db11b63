package io.messagingfailure.kafka.handler;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.StringNode;

/** Reads one type from JSON with the application's mapper. */
final class JsonReader {

    private final ObjectReader reader;
    private final ResolvableType type;
    private final Charset charset;
    private final boolean number;
    private final boolean viaText;

    JsonReader(JsonMapper mapper, ResolvableType type, Charset charset) {
        this.reader = mapper.readerFor(Types.forJackson(type, mapper.getTypeFactory()))
                .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
        this.type = type;
        this.charset = charset;
        Class<?> boxed = ClassUtils.resolvePrimitiveIfNecessary(type.toClass());
        this.number = Number.class.isAssignableFrom(boxed);
        // Given bytes, Jackson would take the binary integer 49 for the digit 1 in UTF-32.
        this.viaText = number || !charset.equals(UTF_8);
    }

    Object readValue(byte[] bytes) {
        return present(viaText ? reader.readValue(text(bytes)) : reader.readValue(bytes), Part.VALUE);
    }

    /** Also accepts a string without its quotes, which is how producers send a UUID or an enum as a key. */
    Object readKey(byte[] bytes) {
        String text = text(bytes);
        boolean bare = !number && !text.isEmpty() && text.charAt(0) > ' ' && "{[\"".indexOf(text.charAt(0)) < 0;
        try {
            return present(bare ? reader.readValue(StringNode.valueOf(text)) : reader.readValue(text), Part.KEY);
        } catch (JacksonException e) {
            throw new UndecodableRecordException(
                    "The key is neither the JSON nor the text of a %s. If keys are binary, set key.deserializer."
                            .formatted(type),
                    e);
        }
    }

    private String text(byte[] bytes) {
        String text = new String(bytes, charset);
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    private Object present(@Nullable Object result, Part part) {
        if (result == null) {
            throw new UndecodableRecordException("The %s reads as JSON null, not as a %s.".formatted(part, type));
        }
        return result;
    }
}
