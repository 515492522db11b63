package io.messagingfailure.internal.kafka.handler;

import java.io.Serial;
import java.util.Arrays;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.util.JsonParserDelegate;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.KeyDeserializer;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.ext.jdk8.OptionalDoubleDeserializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.TypeDeserializer;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.type.ArrayType;
import tools.jackson.databind.type.ReferenceType;

/**
 * Refuses 200 for a byte and 1e50 for a float, which Jackson reads as -56 and infinity, and has no switch for. A
 * {@code byte[]} is binary data, in which 200 loses nothing. A deserializer of the application's is left alone.
 */
final class NumberRanges extends ValueDeserializerModifier {

    @Serial
    private static final long serialVersionUID = 1L;

    private static final Set<Class<?>> TYPES =
            Set.of(Byte.class, Float.class, Double.class, OptionalDouble.class, float[].class, double[].class);

    private static final String OUT_OF_RANGE = "The number is out of the range of %s. Declare a wider type";

    private NumberRanges() {}

    static SimpleModule module(JsonMapper application) {
        SimpleModule module =
                new SimpleModule(NumberRanges.class.getName()).setDeserializerModifier(new NumberRanges());
        Types.showToModifiers(module, application, OptionalDouble.class, new OptionalDoubleDeserializer());
        return module;
    }

    @Override
    public ValueDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> deserializer) {
        return checked(bean.getBeanClass(), deserializer);
    }

    @Override
    public ValueDeserializer<?> modifyReferenceDeserializer(
            DeserializationConfig config,
            ReferenceType type,
            BeanDescription.Supplier bean,
            ValueDeserializer<?> deserializer) {
        return checked(type.getRawClass(), deserializer);
    }

    @Override
    public ValueDeserializer<?> modifyArrayDeserializer(
            DeserializationConfig config,
            ArrayType type,
            BeanDescription.Supplier bean,
            ValueDeserializer<?> deserializer) {
        return checked(type.getRawClass(), deserializer);
    }

    @Override
    public KeyDeserializer modifyKeyDeserializer(
            DeserializationConfig config, JavaType type, KeyDeserializer standard) {
        if (!TYPES.contains(type.getRawClass())
                || !standard.getClass().getName().startsWith("tools.jackson.")) {
            return standard;
        }
        return new KeyDeserializer() {
            @Override
            public @Nullable Object deserializeKey(String text, DeserializationContext context) {
                Object key = standard.deserializeKey(text, context);
                if ((isNegativeByte(key) && !hasMinus(text)) || (isInfinite(key) && !spellsInfinity(text))) {
                    context.reportInputMismatch(
                            type, OUT_OF_RANGE, type.getRawClass().getSimpleName());
                }
                return key;
            }
        };
    }

    private static ValueDeserializer<?> checked(Class<?> type, ValueDeserializer<?> deserializer) {
        return TYPES.contains(ClassUtils.resolvePrimitiveIfNecessary(type)) && Types.isJacksons(deserializer)
                ? new Checked(deserializer)
                : deserializer;
    }

    private static boolean isNegativeByte(@Nullable Object value) {
        return value instanceof Byte number && number < 0;
    }

    private static boolean hasMinus(String text) {
        return text.trim().startsWith("-");
    }

    private static boolean isInfinite(@Nullable Object value) {
        if (value instanceof float[] numbers) {
            for (float number : numbers) {
                if (Float.isInfinite(number)) {
                    return true;
                }
            }
        }
        return (value instanceof Number number && Double.isInfinite(number.doubleValue()))
                || (value instanceof OptionalDouble optional && Double.isInfinite(optional.orElse(0)))
                || (value instanceof double[] several && Arrays.stream(several).anyMatch(Double::isInfinite));
    }

    private static boolean spellsInfinity(String text) {
        return text.toLowerCase(Locale.ROOT).contains("inf");
    }

    private static boolean spellsInfinity(JsonParser parser) {
        return parser.hasToken(JsonToken.VALUE_STRING)
                ? spellsInfinity(parser.getString())
                : parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT) && parser.isNaN();
    }

    private static final class Checked extends DelegatingDeserializer {

        Checked(ValueDeserializer<?> standard) {
            super(standard);
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
            return new Checked(standard);
        }

        @Override
        public @Nullable Object deserialize(JsonParser parser, DeserializationContext context) {
            return read(parser, context, from -> _delegatee.deserialize(from, context));
        }

        @Override
        public @Nullable Object deserializeWithType(
                JsonParser parser, DeserializationContext context, TypeDeserializer types) {
            return read(parser, context, from -> _delegatee.deserializeWithType(from, context, types));
        }

        private @Nullable Object read(
                JsonParser parser, DeserializationContext context, Function<JsonParser, @Nullable Object> standard) {
            Elements elements = parser.currentToken().isStructStart() ? new Elements(parser) : null;
            Object value = standard.apply(elements == null ? parser : elements);
            boolean outOfRange = isNegativeByte(value)
                    ? elements == null && !hasMinus(parser.getString())
                    : isInfinite(value) && !(elements == null ? spellsInfinity(parser) : elements.sawInfinity);
            if (outOfRange) {
                context.reportInputMismatch(this, OUT_OF_RANGE, handledType().getSimpleName());
            }
            return value;
        }
    }

    /** An array of primitives reads its numbers itself. */
    private static final class Elements extends JsonParserDelegate {

        private boolean sawInfinity;

        Elements(JsonParser parser) {
            super(parser);
        }

        @Override
        public @Nullable JsonToken nextToken() {
            JsonToken token = delegate.nextToken();
            sawInfinity |= spellsInfinity(delegate);
            return token;
        }
    }
}
