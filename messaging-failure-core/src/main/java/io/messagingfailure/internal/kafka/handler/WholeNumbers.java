package io.messagingfailure.internal.kafka.handler;

import java.io.Serial;
import java.math.BigInteger;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.util.JsonParserDelegate;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.CoercionAction;
import tools.jackson.databind.cfg.CoercionInputShape;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.ext.jdk8.OptionalIntDeserializer;
import tools.jackson.databind.ext.jdk8.OptionalLongDeserializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.TypeDeserializer;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.type.ArrayType;
import tools.jackson.databind.type.LogicalType;
import tools.jackson.databind.type.ReferenceType;

/** Refuses 2.9 for an integer, which Jackson reads as 2. Its own switch for that would refuse 2.0 too. */
final class WholeNumbers extends ValueDeserializerModifier {

    @Serial
    private static final long serialVersionUID = 1L;

    private static final Set<Class<?>> INTEGERS = Set.of(
            Byte.class,
            Short.class,
            Integer.class,
            Long.class,
            BigInteger.class,
            AtomicInteger.class,
            AtomicLong.class,
            OptionalInt.class,
            OptionalLong.class);

    private WholeNumbers() {}

    static SimpleModule module(JsonMapper application) {
        SimpleModule module =
                new SimpleModule(WholeNumbers.class.getName()).setDeserializerModifier(new WholeNumbers());
        Types.showToModifiers(module, application, OptionalInt.class, new OptionalIntDeserializer());
        Types.showToModifiers(module, application, OptionalLong.class, new OptionalLongDeserializer());
        return module;
    }

    @Override
    public ValueDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> deserializer) {
        return applies(config, bean.getBeanClass(), deserializer) ? new Checked(deserializer) : deserializer;
    }

    @Override
    public ValueDeserializer<?> modifyReferenceDeserializer(
            DeserializationConfig config,
            ReferenceType type,
            BeanDescription.Supplier bean,
            ValueDeserializer<?> deserializer) {
        return modifyDeserializer(config, bean, deserializer);
    }

    /** An array of primitives reads its numbers itself. */
    @Override
    public ValueDeserializer<?> modifyArrayDeserializer(
            DeserializationConfig config,
            ArrayType type,
            BeanDescription.Supplier bean,
            ValueDeserializer<?> deserializer) {
        Class<?> element = type.getContentType().getRawClass();
        return element.isPrimitive() && applies(config, element, deserializer)
                ? new Checked(deserializer)
                : deserializer;
    }

    /** A deserializer of the application's, or a coercion that it has configured, decides for itself. */
    private static boolean applies(DeserializationConfig config, Class<?> type, ValueDeserializer<?> deserializer) {
        return INTEGERS.contains(ClassUtils.resolvePrimitiveIfNecessary(type))
                && Types.isJacksons(deserializer)
                && config.without(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                                .findCoercionAction(LogicalType.Integer, type, CoercionInputShape.Float)
                        == CoercionAction.Fail;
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
            return _delegatee.deserialize(checked(parser, context), context);
        }

        @Override
        public @Nullable Object deserializeWithType(
                JsonParser parser, DeserializationContext context, TypeDeserializer types) {
            return _delegatee.deserializeWithType(checked(parser, context), context, types);
        }

        private JsonParser checked(JsonParser parser, DeserializationContext context) {
            if (!parser.isExpectedStartArrayToken()) {
                refuseFraction(parser, context);
                return parser;
            }
            return new JsonParserDelegate(parser) {
                @Override
                public @Nullable JsonToken nextToken() {
                    JsonToken token = parser.nextToken();
                    refuseFraction(parser, context);
                    return token;
                }
            };
        }

        private void refuseFraction(JsonParser parser, DeserializationContext context) {
            if (parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT)
                    && parser.getDecimalValue().stripTrailingZeros().scale() > 0) {
                context.reportInputMismatch(
                        this,
                        "The number has a fraction, which %s cannot hold. Declare a BigDecimal, or set"
                                + " spring.jackson.deserialization.accept-float-as-int=true to cut it off",
                        handledType().getSimpleName());
            }
        }
    }
}
