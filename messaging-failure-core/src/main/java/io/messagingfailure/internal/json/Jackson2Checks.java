package io.messagingfailure.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.jsontype.TypeDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.type.ArrayType;
import com.fasterxml.jackson.databind.type.LogicalType;
import com.fasterxml.jackson.databind.type.ReferenceType;
import com.fasterxml.jackson.databind.util.TokenBuffer;
import java.io.IOException;
import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** Puts the {@link ValueChecks} around Jackson 2's own deserializers. */
final class Jackson2Checks extends BeanDeserializerModifier {

    @Serial
    private static final long serialVersionUID = 1L;

    private static final String JACKSON = "com.fasterxml.jackson.";

    private final transient ValueChecks checks;

    private Jackson2Checks(ValueChecks checks) {
        this.checks = checks;
    }

    static SimpleModule module(ValueChecks checks) {
        return new SimpleModule(Jackson2Checks.class.getName()).setDeserializerModifier(new Jackson2Checks(checks));
    }

    /** Whether the deserializer is a standard one, and not the application's. */
    static boolean isJacksons(JsonDeserializer<?> deserializer) {
        return deserializer instanceof Checked
                || deserializer instanceof BeanDeserializerBase
                || deserializer.getClass().getName().startsWith(JACKSON);
    }

    @Override
    public JsonDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription bean, JsonDeserializer<?> deserializer) {
        return checked(config, bean.getBeanClass(), deserializer);
    }

    @Override
    public JsonDeserializer<?> modifyReferenceDeserializer(
            DeserializationConfig config, ReferenceType type, BeanDescription bean, JsonDeserializer<?> deserializer) {
        return checked(config, type.getRawClass(), deserializer);
    }

    @Override
    public JsonDeserializer<?> modifyArrayDeserializer(
            DeserializationConfig config, ArrayType type, BeanDescription bean, JsonDeserializer<?> deserializer) {
        return checked(config, type.getRawClass(), deserializer);
    }

    @Override
    public KeyDeserializer modifyKeyDeserializer(
            DeserializationConfig config, JavaType type, KeyDeserializer standard) {
        if (!NumberRanges.appliesTo(type.getRawClass())
                || !standard.getClass().getName().startsWith(JACKSON)) {
            return standard;
        }
        NumberRanges range = new NumberRanges(type.getRawClass());
        return new KeyDeserializer() {
            @Override
            public @Nullable Object deserializeKey(String text, DeserializationContext context) throws IOException {
                Object key = standard.deserializeKey(text, context);
                return range.misreadKey(text, key) ? context.reportInputMismatch(type, range.outOfRange()) : key;
            }
        };
    }

    private JsonDeserializer<?> checked(DeserializationConfig config, Class<?> type, JsonDeserializer<?> standard) {
        if (!isJacksons(standard)) {
            return standard;
        }
        JsonDeserializer<?> checked = standard;
        for (ValueCheck check : checks.of(type, number -> hasCoercion(config, number))) {
            checked = new Checked(checked, check);
        }
        return checked;
    }

    private static boolean hasCoercion(DeserializationConfig config, Class<?> number) {
        return config.without(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                        .findCoercionAction(LogicalType.Integer, number, CoercionInputShape.Float)
                != CoercionAction.Fail;
    }

    private static @Nullable Object readString(
            JsonDeserializer<?> standard, String text, DeserializationContext context) throws IOException {
        try (TokenBuffer buffer = new TokenBuffer(null, false)) {
            buffer.writeString(text);
            return standard.deserialize(buffer.asParserOnFirstToken(), context);
        }
    }

    private static final class Checked extends DelegatingDeserializer {

        @Serial
        private static final long serialVersionUID = 1L;

        private final transient ValueCheck check;

        Checked(JsonDeserializer<?> standard, ValueCheck check) {
            super(standard);
            this.check = check;
        }

        @Override
        protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> standard) {
            return new Checked(standard, check);
        }

        @Override
        public JsonDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property)
                throws JsonMappingException {
            JsonDeserializer<?> standard = context.handleSecondaryContextualization(
                    _delegatee, property, context.constructType(handledType()));
            boolean hasPattern =
                    findFormatOverrides(context, property, handledType()).hasPattern();
            return new Checked(standard, check.forProperty(hasPattern, text -> {
                try {
                    return readString(standard, text, context) != null;
                } catch (IOException | RuntimeException e) {
                    return false;
                }
            }));
        }

        @Override
        public @Nullable Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            return check.read(new Input(parser, context, _delegatee, null));
        }

        @Override
        public @Nullable Object deserializeWithType(
                JsonParser parser, DeserializationContext context, TypeDeserializer types) throws IOException {
            return check.read(new Input(parser, context, _delegatee, types));
        }
    }

    private static final class Input extends Jackson2Tokens implements ValueCheck.Input<IOException> {

        private final DeserializationContext context;
        private final JsonDeserializer<?> standard;
        private final @Nullable TypeDeserializer types;

        Input(
                JsonParser parser,
                DeserializationContext context,
                JsonDeserializer<?> standard,
                @Nullable TypeDeserializer types) {
            super(parser);
            this.context = context;
            this.standard = standard;
            this.types = types;
        }

        @Override
        public @Nullable Object read() throws IOException {
            return readFrom(parser);
        }

        @Override
        public @Nullable Object read(Look<IOException> look) throws IOException {
            return readFrom(shownTo(look));
        }

        private @Nullable Object readFrom(JsonParser from) throws IOException {
            return types == null
                    ? standard.deserialize(from, context)
                    : standard.deserializeWithType(from, context, types);
        }

        @Override
        public @Nullable Object readInstead(String text) throws IOException {
            return readString(standard, text, context);
        }

        @Override
        public void refuse(String why) throws IOException {
            context.reportInputMismatch(standard, why);
        }
    }
}
