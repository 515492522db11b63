package io.messagingfailure.internal.json;

import java.util.Arrays;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * Refuses 200 for a byte and 1e50 for a float, which Jackson reads as -56 and infinity, and has no switch for. A
 * {@code byte[]} is binary data, in which 200 loses nothing.
 */
record NumberRanges(Class<?> type) implements ValueCheck {

    private static final Set<Class<?>> TYPES =
            Set.of(Byte.class, Float.class, Double.class, OptionalDouble.class, float[].class, double[].class);

    static boolean appliesTo(Class<?> type) {
        return TYPES.contains(ClassUtils.resolvePrimitiveIfNecessary(type));
    }

    @Override
    public <X extends Exception> @Nullable Object read(Input<X> input) throws X {
        Tokens.Token first = input.token();
        Elements<X> elements =
                first == Tokens.Token.START_ARRAY || first == Tokens.Token.START_OBJECT ? new Elements<>() : null;
        Object value = elements == null ? input.read() : input.read(elements);
        boolean outOfRange = isNegativeByte(value)
                ? elements == null && !hasMinus(input.text())
                : isInfinite(value) && !(elements == null ? spellsInfinity(input) : elements.sawInfinity);
        if (outOfRange) {
            input.refuse(outOfRange());
        }
        return value;
    }

    /** Whether the text of a map's key has been read as another number. */
    boolean misreadKey(String text, @Nullable Object key) {
        return (isNegativeByte(key) && !hasMinus(text)) || (isInfinite(key) && !spellsInfinity(text));
    }

    String outOfRange() {
        return "The number is out of the range of " + type.getSimpleName() + ". Declare a wider type";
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

    private static <X extends Exception> boolean spellsInfinity(Tokens<X> number) throws X {
        return number.token() == Tokens.Token.STRING
                ? spellsInfinity(number.text())
                : number.token() == Tokens.Token.FLOAT && number.isNaN();
    }

    private static final class Elements<X extends Exception> implements Tokens.Look<X> {

        private boolean sawInfinity;

        @Override
        public void at(Tokens<X> element) throws X {
            sawInfinity |= spellsInfinity(element);
        }
    }
}
