package io.messagingfailure.internal.json;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.sql.Timestamp;
import java.text.DateFormat;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a space in a timestamp as the T of ISO 8601, and refuses a number that cannot be in the unit in which Jackson
 * reads it. A format of the application's is left alone.
 */
record Timestamps(Class<?> type, String nanosProperty, boolean readsIso) implements ValueCheck {

    private static final Set<Class<?>> TYPES =
            Set.of(Instant.class, OffsetDateTime.class, ZonedDateTime.class, LocalDateTime.class, LocalDate.class);
    private static final Set<Class<?>> OLD_TYPES =
            Set.of(Date.class, java.sql.Date.class, Timestamp.class, Calendar.class, GregorianCalendar.class);
    private static final int DATE_LENGTH = "2000-01-02".length();
    private static final Pattern NUMBER = Pattern.compile("\\s*-?[0-9.]+\\s*");
    private static final LocalDate FIRST_DAY = LocalDate.of(0, 1, 1);
    private static final LocalDate LAST_DAY = LocalDate.of(9999, 12, 31);
    private static final long SECONDS_PER_DAY = 86_400;

    static boolean appliesTo(Class<?> type) {
        return TYPES.contains(type) || OLD_TYPES.contains(type);
    }

    /** Keeps a mapper from reading 30 February as 2 March, unless the application asks for that. */
    static void makeStrict(
            DateFormat dateFormat,
            Function<Class<?>, JsonFormat.Value> formats,
            BiConsumer<Class<?>, JsonFormat.Value> override) {
        // isLenient() does not tell the application's choice from the default. The text of Jackson's own format does.
        if (String.valueOf(dateFormat).contains("lenient: true")) {
            return;
        }
        for (Class<?> type : OLD_TYPES) {
            JsonFormat.Value format = formats.apply(type);
            if (!format.hasLenient()) {
                override.accept(type, format.withLenient(false));
            }
        }
    }

    /** A module can give Jackson's deserializer another format, which only trying it reveals. */
    @Override
    public ValueCheck forProperty(boolean hasPattern, Predicate<String> reads) {
        String zone = type == LocalDateTime.class || type == LocalDate.class ? "" : "Z";
        return new Timestamps(type, nanosProperty, !hasPattern && reads.test("2000-01-02T03:04:05.678" + zone));
    }

    @Override
    public <X extends Exception> @Nullable Object read(Input<X> input) throws X {
        String text = input.token() == Tokens.Token.STRING ? input.text() : null;
        if (readsIso && text != null && hasSpaceForT(text)) {
            return input.readInstead(text.substring(0, DATE_LENGTH) + 'T' + text.substring(DATE_LENGTH + 1));
        }
        Object time = input.read();
        if (isFarOff(time)
                && (text == null
                        ? input.token().isNumber()
                        : NUMBER.matcher(text).matches())) {
            input.refuse(wrongUnit());
        }
        return time;
    }

    private String wrongUnit() {
        if (type == LocalDate.class) {
            return "Read as days since 1970, the number gives a year outside 0 to 9999. Send the date as text, or"
                    + " give its pattern in @JsonFormat";
        }
        if (OLD_TYPES.contains(type)) {
            return "Read as milliseconds since 1970, the number gives a year outside 0 to 9999. Send milliseconds"
                    + " or text, or declare a long";
        }
        return "The number gives a year outside 0 to 9999, so it is in another unit than Jackson expects, which by"
                + " default is seconds since 1970. For milliseconds, set " + nanosProperty + "=false";
    }

    private static boolean hasSpaceForT(String text) {
        return text.length() > DATE_LENGTH + 1
                && text.charAt(DATE_LENGTH) == ' '
                && text.charAt(4) == '-'
                && Character.isDigit(text.charAt(DATE_LENGTH + 1));
    }

    @SuppressWarnings("JavaUtilDate")
    private static boolean isFarOff(@Nullable Object read) {
        Object value = read instanceof Calendar calendar ? calendar.getTime() : read;
        Object modern = value instanceof Date date ? Instant.ofEpochMilli(date.getTime()) : value;
        if (!(modern instanceof TemporalAccessor time)) {
            return false;
        }
        long day = time.isSupported(ChronoField.INSTANT_SECONDS)
                ? Math.floorDiv(time.getLong(ChronoField.INSTANT_SECONDS), SECONDS_PER_DAY)
                : time.getLong(ChronoField.EPOCH_DAY);
        return day < FIRST_DAY.toEpochDay() || day > LAST_DAY.toEpochDay();
    }
}
