package io.messagingfailure.internal.kafka.handler;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.io.Serial;
import java.sql.Timestamp;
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
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.util.StdDateFormat;
import tools.jackson.databind.util.TokenBuffer;

/**
 * Reads a space in a timestamp as the T of ISO 8601, and refuses a number that cannot be in the unit in which Jackson
 * reads it. A format or a deserializer of the application's is left alone.
 */
final class Timestamps extends ValueDeserializerModifier {

    @Serial
    private static final long serialVersionUID = 1L;

    private static final Set<Class<?>> TYPES =
            Set.of(Instant.class, OffsetDateTime.class, ZonedDateTime.class, LocalDateTime.class, LocalDate.class);

    private static final Set<Class<?>> OLD_TYPES =
            Set.of(Date.class, java.sql.Date.class, Timestamp.class, Calendar.class, GregorianCalendar.class);

    private static final int DATE_LENGTH = "2000-01-02".length();
    private static final Pattern NUMBER = Pattern.compile("\\s*-?[0-9.]+\\s*");
    private static final LocalDate FIRST_DAY = LocalDate.of(0, 1, 1);
    private static final LocalDate LAST_DAY = LocalDate.of(9999, 12, 31);
    private static final long SECONDS_PER_DAY = 86_400;

    private Timestamps() {}

    static SimpleModule module() {
        return new SimpleModule(Timestamps.class.getName()).setDeserializerModifier(new Timestamps());
    }

    /** Begins a copy of the mapper that does not read 30 February as 2 March, unless the application asks for that. */
    static JsonMapper.Builder strict(JsonMapper mapper) {
        DeserializationConfig config = mapper.deserializationConfig();
        JsonMapper.Builder copy = mapper.rebuild();
        // isLenient() does not tell the application's choice from the default.
        if (config.getDateFormat() instanceof StdDateFormat format
                && format.toString().contains("lenient: true")) {
            return copy;
        }
        for (Class<?> type : OLD_TYPES) {
            JsonFormat.Value format = config.getDefaultPropertyFormat(type);
            if (!format.hasLenient()) {
                copy.withConfigOverride(type, override -> override.setFormat(format.withLenient(false)));
            }
        }
        return copy;
    }

    @Override
    public ValueDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> deserializer) {
        return (TYPES.contains(bean.getBeanClass()) || OLD_TYPES.contains(bean.getBeanClass()))
                        && Types.isJacksons(deserializer)
                ? new Checked(deserializer, false)
                : deserializer;
    }

    private static final class Checked extends DelegatingDeserializer {

        private final boolean readsIso;

        Checked(ValueDeserializer<?> standard, boolean readsIso) {
            super(standard);
            this.readsIso = readsIso;
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> standard) {
            return new Checked(standard, readsIso);
        }

        @Override
        public ValueDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property) {
            ValueDeserializer<?> standard = context.handleSecondaryContextualization(
                    _delegatee, property, context.constructType(handledType()));
            return new Checked(
                    standard,
                    !findFormatOverrides(context, property, handledType()).hasPattern() && readsIso(standard, context));
        }

        /** A module can give Jackson's deserializer another format, which only trying it reveals. */
        private boolean readsIso(ValueDeserializer<?> standard, DeserializationContext context) {
            try {
                String zone = handledType() == LocalDateTime.class || handledType() == LocalDate.class ? "" : "Z";
                return read(standard, "2000-01-02T03:04:05.678" + zone, context) != null;
            } catch (RuntimeException e) {
                return false;
            }
        }

        @Override
        public @Nullable Object deserialize(JsonParser parser, DeserializationContext context) {
            String text = parser.hasToken(JsonToken.VALUE_STRING) ? parser.getString() : null;
            if (readsIso && text != null && hasSpaceForT(text)) {
                return read(
                        _delegatee, text.substring(0, DATE_LENGTH) + 'T' + text.substring(DATE_LENGTH + 1), context);
            }
            Object time = _delegatee.deserialize(parser, context);
            if (isFarOff(time)
                    && (text == null
                            ? parser.currentToken().isNumeric()
                            : NUMBER.matcher(text).matches())) {
                context.reportInputMismatch(this, wrongUnit());
            }
            return time;
        }

        private String wrongUnit() {
            if (handledType() == LocalDate.class) {
                return "Read as days since 1970, the number gives a year outside 0 to 9999. Send the date as text, or"
                        + " give its pattern in @JsonFormat";
            }
            if (OLD_TYPES.contains(handledType())) {
                return "Read as milliseconds since 1970, the number gives a year outside 0 to 9999. Send milliseconds"
                        + " or text, or declare a long";
            }
            return "The number gives a year outside 0 to 9999, so it is in another unit than Jackson expects, which by"
                    + " default is seconds since 1970. For milliseconds, set"
                    + " spring.jackson.datatype.datetime.read-date-timestamps-as-nanoseconds=false";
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

        private static @Nullable Object read(
                ValueDeserializer<?> standard, String text, DeserializationContext context) {
            try (TokenBuffer buffer = TokenBuffer.forGeneration()) {
                buffer.writeString(text);
                return standard.deserialize(buffer.asParserOnFirstToken(context), context);
            }
        }
    }
}
