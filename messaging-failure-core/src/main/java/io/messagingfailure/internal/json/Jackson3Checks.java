package io.messagingfailure.internal.json;

import java.io.Serial;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.KeyDeserializer;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.CoercionAction;
import tools.jackson.databind.cfg.CoercionInputShape;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.ext.jdk8.OptionalDoubleDeserializer;
import tools.jackson.databind.ext.jdk8.OptionalIntDeserializer;
import tools.jackson.databind.ext.jdk8.OptionalLongDeserializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.TypeDeserializer;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.type.ArrayType;
import tools.jackson.databind.type.LogicalType;
import tools.jackson.databind.type.ReferenceType;
import tools.jackson.databind.util.TokenBuffer;

/** Puts the {@link ValueChecks} around Jackson 3's own deserializers. */
final class Jackson3Checks extends ValueDeserializerModifier {

    @Serial
    private static final long serialVersionUID = 1L;

    private static final String JACKSON = "tools.jackson.";

    private final transient ValueChecks checks;

    private Jackson3Checks(ValueChecks checks) {
        this.checks = checks;
    }

    static SimpleModule module(ValueChecks checks, JsonMapper application) {
        SimpleModule module =
                new SimpleModule(Jackson3Checks.class.getName()).setDeserializerModifier(new Jackson3Checks(checks));
        showToModifiers(module, application, OptionalInt.class, new OptionalIntDeserializer());
        showToModifiers(module, application, OptionalLong.class, new OptionalLongDeserializer());
        showToModifiers(module, application, OptionalDouble.class, new OptionalDoubleDeserializer());
        return module;
    }

    /** Jackson shows some of its deserializers to a modifier only if a module gives them. The application's own stays. */
    private static <T> void showToModifiers(
            SimpleModule module, JsonMapper application, Class<T> type, ValueDeserializer<T> standard) {
        if (standard.getClass()
                .isInstance(new Jackson3Type(application.constructType(type), application).deserializer())) {
            module.addDeserializer(type, standard);
        }
    }

    /** Whether the deserializer is a standard one, and not the application's. */
    static boolean isJacksons(ValueDeserializer<?> deserializer) {
        return deserializer instanceof Checked
                || deserializer instanceof BeanDeserializerBase
                || deserializer.getClass().getName().startsWith(JACKSON);
    }

    @Override
    public ValueDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> deserializer) {
        return checked(config, bean.getBeanClass(), deserializer);
    }

    @Override
    public ValueDeserializer<?> modifyReferenceDeserializer(
            DeserializationConfig config,
            ReferenceType type,
            BeanDescription.Supplier bean,
            ValueDeserializer<?> deserializer) {
        return checked(config, type.getRawClass(), deserializer);
    }

    @Override
    public ValueDeserializer<?> modifyArrayDeserializer(
            DeserializationConfig config,
            ArrayType type,
            BeanDescription.Supplier bean,
            ValueDeserializer<?> deserializer) {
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
            public @Nullable Object deserializeKey(String text, DeserializationContext context) {
                Object key = standard.deserializeKey(text, context);
                return range.misreadKey(text, key) ? context.reportInputMismatch(type, range.outOfRange()) : key;
            }
        };
    }

    private ValueDeserializer<?> checked(DeserializationConfig config, Class<?> type, ValueDeserializer<?> standard) {
        if (!isJacksons(standard)) {
            return standard;
        }
        ValueDeserializer<?> checked = standard;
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
            ValueDeserializer<?> standard, String text, DeserializationContext context) {
        try (TokenBuffer buffer = TokenBuffer.forGeneration()) {
            buffer.writeString(text);
            return standard.deserialize(buffer.asParserOnFirstToken(context), context);
        }
    }

    private static final class Checked extends DelegatingDeserializer {

        private final ValueCheck check;

        Checked(ValueDeserializer<?> standard, ValueCheck check) {
            super(standard);
            this.check = check;
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
            return new Checked(standard, check);
        }

        @Override
        public ValueDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property) {
            ValueDeserializer<?> standard = context.handleSecondaryContextualization(
                    _delegatee, property, context.constructType(handledType()));
            boolean hasPattern =
                    findFormatOverrides(context, property, handledType()).hasPattern();
            return new Checked(standard, check.forProperty(hasPattern, text -> {
                try {
                    return readString(standard, text, context) != null;
                } catch (RuntimeException e) {
                    return false;
                }
            }));
        }

        @Override
        public @Nullable Object deserialize(JsonParser parser, DeserializationContext context) {
            return check.read(new Input(parser, context, _delegatee, null));
        }

        @Override
        public @Nullable Object deserializeWithType(
                JsonParser parser, DeserializationContext context, TypeDeserializer types) {
            return check.read(new Input(parser, context, _delegatee, types));
        }
    }

    private static final class Input extends Jackson3Tokens implements ValueCheck.Input<RuntimeException> {

        private final DeserializationContext context;
        private final ValueDeserializer<?> standard;
        private final @Nullable TypeDeserializer types;

        Input(
                JsonParser parser,
                DeserializationContext context,
                ValueDeserializer<?> standard,
                @Nullable TypeDeserializer types) {
            super(parser);
            this.context = context;
            this.standard = standard;
            this.types = types;
        }

        @Override
        public @Nullable Object read() {
            return readFrom(parser);
        }

        @Override
        public @Nullable Object read(Look<RuntimeException> look) {
            return readFrom(shownTo(look));
        }

        private @Nullable Object readFrom(JsonParser from) {
            return types == null
                    ? standard.deserialize(from, context)
                    : standard.deserializeWithType(from, context, types);
        }

        @Override
        public @Nullable Object readInstead(String text) {
            return readString(standard, text, context);
        }

        @Override
        public void refuse(String why) {
            context.reportInputMismatch(standard, why);
        }
    }
}
