package io.messagingfailure.internal.json;

import java.math.BigInteger;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** Refuses 2.9 for an integer, which Jackson reads as 2. Its own switch for that would refuse 2.0 too. */
record WholeNumbers(Class<?> type, String fractionsProperty) implements ValueCheck {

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

    static boolean appliesTo(Class<?> type) {
        return INTEGERS.contains(ClassUtils.resolvePrimitiveIfNecessary(type));
    }

    @Override
    public <X extends Exception> @Nullable Object read(Input<X> input) throws X {
        if (input.token() == Tokens.Token.START_ARRAY) {
            return input.read(element -> refuseFraction(element, input));
        }
        refuseFraction(input, input);
        return input.read();
    }

    private <X extends Exception> void refuseFraction(Tokens<X> number, Input<X> input) throws X {
        if (number.token() == Tokens.Token.FLOAT
                && number.decimal().stripTrailingZeros().scale() > 0) {
            input.refuse(
                    "The number has a fraction, which %s cannot hold. Declare a BigDecimal, or set %s=true to cut it off"
                            .formatted(type.getSimpleName(), fractionsProperty));
        }
    }
}
