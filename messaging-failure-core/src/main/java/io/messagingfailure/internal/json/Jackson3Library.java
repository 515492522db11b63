package io.messagingfailure.internal.json;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.ResolvableType;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.cfg.CoercionAction;
import tools.jackson.databind.cfg.CoercionInputShape;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.StringNode;
import tools.jackson.databind.type.LogicalType;

/** A {@code JsonMapper} of Jackson 3. */
record Jackson3Library(JsonMapper mapper) implements JsonLibrary {

    private static final ValueChecks CHECKS = new ValueChecks(
            "spring.jackson.deserialization.accept-float-as-int",
            "spring.jackson.datatype.datetime.read-date-timestamps-as-nanoseconds");

    static JsonLibraries.Finder finder() {
        return new JsonLibraries.Finder(
                "JsonMapper", Jackson3Library::bean, () -> new Jackson3Library(JsonMapper.shared()));
    }

    private static @Nullable JsonLibrary bean(BeanFactory beans) {
        JsonMapper bean = beans.getBeanProvider(JsonMapper.class).getIfAvailable();
        return bean == null ? null : new Jackson3Library(bean);
    }

    static boolean hasBean(BeanFactory beans) {
        return beans.getBeanProvider(JsonMapper.class).stream().findAny().isPresent();
    }

    static boolean isContainer(byte[] bytes) {
        try {
            return JsonMapper.shared().readTree(bytes).isContainer();
        } catch (JacksonException e) {
            return false;
        }
    }

    static @Nullable Object unwrapNode(@Nullable Object value) {
        if (value instanceof JsonNode node && !node.isContainer()) {
            return node.isNull() || node.isMissingNode() ? null : node.asString();
        }
        return value;
    }

    @Override
    public StrictReader strictReader(ResolvableType type) {
        DeserializationConfig config = mapper.deserializationConfig();
        JsonMapper.Builder copy = mapper.rebuild().addModule(Jackson3Checks.module(CHECKS, mapper));
        Timestamps.makeStrict(
                config.getDateFormat(),
                config::getDefaultPropertyFormat,
                (old, format) -> copy.withConfigOverride(old, override -> override.setFormat(format)));
        Jackson3Type target = Jackson3Type.of(type, copy.build());
        Jackson3Annotations.refuseIgnored(target);
        return new Reader(
                target.mapper().readerFor(target.type()).with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS),
                KnownProperties.watches(target));
    }

    @Override
    public <T> T read(byte[] json, Class<T> type) {
        return mapper.readValue(json, type);
    }

    @Override
    public byte[] write(Object value) {
        return mapper.writeValueAsBytes(value);
    }

    @Override
    public String fractionsProperty() {
        return CHECKS.fractionsProperty();
    }

    @Override
    public JsonLibrary cuttingFractions() {
        return new Jackson3Library(mapper.rebuild()
                .withCoercionConfig(
                        LogicalType.Integer,
                        integers -> integers.setCoercion(CoercionInputShape.Float, CoercionAction.TryConvert))
                .build());
    }

    private record Reader(ObjectReader reader, @Nullable Supplier<PropertyWatch> watches) implements StrictReader {

        @Override
        public @Nullable Object read(byte[] json) {
            return read(reader.createParser(json));
        }

        @Override
        public @Nullable Object read(String json) {
            return read(reader.createParser(json));
        }

        @Override
        public @Nullable Object readQuoted(String text) {
            return reader.readValue(StringNode.valueOf(text));
        }

        @Override
        public boolean isSyntaxError(RuntimeException failure) {
            return failure instanceof StreamReadException;
        }

        private @Nullable Object read(JsonParser parser) {
            try (parser) {
                return watches == null ? reader.readValue(parser) : read(new Jackson3Tokens(parser), watches.get());
            }
        }

        private @Nullable Object read(Jackson3Tokens tokens, PropertyWatch watch) {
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
