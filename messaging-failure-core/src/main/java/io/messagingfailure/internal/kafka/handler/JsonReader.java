package io.messagingfailure.internal.kafka.handler;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.internal.json.JsonLibrary;
import io.messagingfailure.internal.json.MisfitException;
import io.messagingfailure.internal.json.StrictReader;
import io.messagingfailure.internal.json.UnsuitableMapperException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** Reads a key or a value from JSON with the application's mapper, and refuses what that would misread. */
final class JsonReader {

    private final StrictReader reader;
    private final ResolvableType type;
    private final TextReader texts;
    private final boolean number;
    private final boolean viaText;

    /** @throws InvalidHandlerException if the application has no mapper that can read the type */
    JsonReader(Supplier<JsonLibrary> mapper, ResolvableType type, TextReader texts) {
        try {
            this.reader = mapper.get().strictReader(type);
        } catch (UnsuitableMapperException e) {
            throw new InvalidHandlerException(e.problem(), e.action(), e);
        }
        this.type = type;
        this.texts = texts;
        this.number = Number.class.isAssignableFrom(ClassUtils.resolvePrimitiveIfNecessary(type.toClass()));
        // Given bytes, Jackson would take the binary integer 49 for the digit 1 in UTF-32.
        this.viaText = number || !texts.charset().equals(UTF_8);
    }

    Object readValue(byte[] bytes) {
        try {
            return present(viaText ? reader.read(text(bytes)) : reader.read(bytes));
        } catch (MisfitException e) {
            throw misfit(e);
        } catch (RuntimeException e) {
            if (reader.isSyntaxError(e)) {
                // If the bytes are no UTF-8, this throws the message that names the setting, which Jackson does not
                // know.
                texts.read(bytes);
            }
            throw e;
        }
    }

    /** Also accepts a string without its quotes, which is how producers send a UUID or an enum as a key. */
    Object readKey(byte[] bytes) {
        String text = text(bytes);
        boolean bare = !number && !text.isEmpty() && text.charAt(0) > ' ' && "{[\"".indexOf(text.charAt(0)) < 0;
        Object key;
        try {
            key = bare ? reader.readQuoted(text) : reader.read(text);
        } catch (MisfitException e) {
            throw misfit(e);
        } catch (RuntimeException e) {
            throw new UndecodableRecordException(
                    "The key is neither the JSON nor the text of a %s. If keys are binary, set key.deserializer."
                            .formatted(type),
                    e);
        }
        return present(key);
    }

    private UndecodableRecordException misfit(MisfitException e) {
        String message = "The " + texts.part() + " is " + e.getMessage();
        return e.getCause() == null
                ? new UndecodableRecordException(message)
                : new UndecodableRecordException(message, e.getCause());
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
