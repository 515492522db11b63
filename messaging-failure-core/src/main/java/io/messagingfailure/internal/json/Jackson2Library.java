package io.messagingfailure.internal.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.exc.StreamReadException;
import com.fasterxml.jackson.databind.DatabindException;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.databind.type.LogicalType;
import java.io.IOException;
import java.io.Serial;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.ResolvableType;

/**
 * An {@code ObjectMapper} of Jackson 2.
 *
 * @param prefix what Boot's properties for that mapper begin with
 */
record Jackson2Library(ObjectMapper mapper, String prefix) implements JsonLibrary {

    private static final ObjectReader TREES = new ObjectMapper().reader(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    static JsonLibraries.Finder finder(String prefix) {
        return new JsonLibraries.Finder(
                "ObjectMapper", beans -> bean(beans, prefix), () -> new Jackson2Library(standard(), prefix));
    }

    /** The mappers for XML, YAML and CBOR are {@code ObjectMapper}s too. */
    private static @Nullable JsonLibrary bean(BeanFactory beans, String prefix) {
        ObjectProvider<ObjectMapper> all = beans.getBeanProvider(ObjectMapper.class);
        List<ObjectMapper> forJson =
                all.stream().filter(Jackson2Library::readsJson).toList();
        if (forJson.isEmpty()) {
            return null;
        }
        ObjectMapper chosen = forJson.size() == 1 ? forJson.get(0) : all.getObject();
        if (!readsJson(chosen)) {
            throw new UnsuitableMapperException(
                    "There are several ObjectMapper beans for JSON, and the primary one is for another format.",
                    "Mark the one for messages as @Primary, or set value.deserializer on the handler.");
        }
        return new Jackson2Library(chosen, prefix);
    }

    static boolean hasBean(BeanFactory beans) {
        return beans.getBeanProvider(ObjectMapper.class).stream().anyMatch(Jackson2Library::readsJson);
    }

    private static boolean readsJson(ObjectMapper mapper) {
        return JsonFactory.FORMAT_NAME_JSON.equals(mapper.getFactory().getFormatName());
    }

    /** Like the one that Boot would have made. */
    private static ObjectMapper standard() {
        return JsonMapper.builder()
                .findAndAddModules()
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .disable(
                        SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
                        SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
                .build();
    }

    static boolean isContainer(byte[] bytes) {
        try {
            return TREES.readTree(bytes).isContainerNode();
        } catch (IOException e) {
            return false;
        }
    }

    static @Nullable Object unwrapNode(@Nullable Object value) {
        if (value instanceof JsonNode node && !node.isContainerNode()) {
            return node.isNull() || node.isMissingNode() ? null : node.asText();
        }
        return value;
    }

    @Override
    public StrictReader strictReader(ResolvableType type) {
        DeserializationConfig config = mapper.getDeserializationConfig();
        ValueChecks checks =
                new ValueChecks(fractionsProperty(), prefix + ".deserialization.read-date-timestamps-as-nanoseconds");
        ObjectMapper copy = new Copy(mapper).registerModule(Jackson2Checks.module(checks));
        Timestamps.makeStrict(
                config.getDateFormat(),
                config::getDefaultPropertyFormat,
                (old, format) -> copy.configOverride(old).setFormat(format));
        Jackson2Type target = Jackson2Type.of(type, copy);
        return new Reader(
                copy.readerFor(target.type()).with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS),
                KnownProperties.watches(target));
    }

    @Override
    public <T> T read(byte[] json, Class<T> type) {
        try {
            return mapper.readValue(json, type);
        } catch (IOException e) {
            throw new Jackson2Exception(e);
        }
    }

    @Override
    public byte[] write(Object value) {
        try {
            return mapper.writeValueAsBytes(value);
        } catch (IOException e) {
            throw new Jackson2Exception(e);
        }
    }

    @Override
    public String fractionsProperty() {
        return prefix + ".deserialization.accept-float-as-int";
    }

    @Override
    public JsonLibrary cuttingFractions() {
        ObjectMapper copy = new Copy(mapper);
        copy.coercionConfigFor(LogicalType.Integer).setCoercion(CoercionInputShape.Float, CoercionAction.TryConvert);
        return new Jackson2Library(copy, prefix);
    }

    /** {@code ObjectMapper.copy()} refuses an application's subclass that does not override it. */
    private static final class Copy extends ObjectMapper {

        @Serial
        private static final long serialVersionUID = 1L;

        Copy(ObjectMapper original) {
            super(original);
        }

        @Override
        public ObjectMapper copy() {
            return new Copy(this);
        }
    }

    private record Reader(ObjectReader reader, @Nullable Supplier<PropertyWatch> watches) implements StrictReader {

        @Override
        public @Nullable Object read(byte[] json) {
            try (JsonParser parser = reader.createParser(json)) {
                return read(parser);
            } catch (IOException e) {
                throw new Jackson2Exception(e);
            }
        }

        @Override
        public @Nullable Object read(String json) {
            try (JsonParser parser = reader.createParser(json)) {
                return read(parser);
            } catch (IOException e) {
                throw new Jackson2Exception(e);
            }
        }

        @Override
        public @Nullable Object readQuoted(String text) {
            try {
                return reader.readValue(TextNode.valueOf(text));
            } catch (IOException e) {
                throw new Jackson2Exception(e);
            }
        }

        /** Inside a property, Jackson 2 wraps the parser's exception. */
        @Override
        public boolean isSyntaxError(RuntimeException failure) {
            return NestedExceptionUtils.getRootCause(failure) instanceof StreamReadException;
        }

        private @Nullable Object read(JsonParser parser) throws IOException {
            if (watches == null) {
                return reader.readValue(parser);
            }
            PropertyWatch watch = watches.get();
            Jackson2Tokens tokens = new Jackson2Tokens(parser);
            try {
                Object value = reader.readValue(tokens.shownTo(watch::look));
                watch.afterRead();
                return value;
            } catch (DatabindException e) {
                watch.afterFailure(tokens, e);
                throw e;
            }
        }
    }
}
