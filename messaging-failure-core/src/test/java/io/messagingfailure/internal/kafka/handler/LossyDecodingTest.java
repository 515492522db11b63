package io.messagingfailure.internal.kafka.handler;

import static io.messagingfailure.internal.kafka.handler.Fixture.bytes;
import static io.messagingfailure.internal.kafka.handler.Fixture.consumerRecord;
import static io.messagingfailure.internal.kafka.handler.Fixture.failure;
import static io.messagingfailure.internal.kafka.handler.Fixture.item;
import static io.messagingfailure.internal.kafka.handler.Fixture.jackson2;
import static io.messagingfailure.internal.kafka.handler.Fixture.raw;
import static io.messagingfailure.internal.kafka.handler.Fixture.text;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.OptBoolean;
import com.fasterxml.jackson.databind.JsonDeserializer;
import io.messagingfailure.internal.kafka.handler.Fixture.Order;
import io.messagingfailure.internal.kafka.handler.Fixture.Sink;
import java.io.IOException;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.TimeZone;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.CoercionAction;
import tools.jackson.databind.cfg.CoercionInputShape;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.ext.javatime.deser.LocalDateTimeDeserializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.type.LogicalType;
import tools.jackson.databind.util.StdDateFormat;

/** Input that a lenient reader would turn into something else. */
@ParameterizedClass
@EnumSource(Jackson.class)
class LossyDecodingTest {

    private static final byte[] COLOGNE = "Köln".getBytes(ISO_8859_1);
    private static final String ENVELOPE = "{'schema':{},'payload':{'number':7}}";

    record Customer(Long number) {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    static class Tolerant {
        public String firstName;
    }

    record Aliased(@JsonAlias("no") Long number) {}

    record Flat(String id, @JsonUnwrapped(prefix = "c_") Customer customer) {}

    record Open(Long number, @JsonAnySetter Map<String, Object> rest) {}

    record Delegating(int size) {
        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        static Delegating of(Map<String, Object> all) {
            return new Delegating(all.size());
        }
    }

    record Ping() {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
    @JsonSubTypes(@JsonSubTypes.Type(value = Counted.class, name = "counted"))
    interface Event {}

    record Counted(Integer count) implements Event {}

    static class Numbers {
        public int plain;
        public Long boxed;
        public short small;
        public BigInteger big;
        public int[] array;
        public List<Integer> list;
        public Optional<Integer> optional;
        public OptionalLong optionalLong;
        public Event event;
    }

    record Times(
            Instant instant,
            OffsetDateTime offset,
            ZonedDateTime zoned,
            LocalDateTime local,
            LocalDate day,
            Date old) {}

    record Patterned(
            @JsonFormat(pattern = "yyyy-dd-MM HH:mm:ss") LocalDateTime at) {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type", visible = true, defaultImpl = Other.class)
    @JsonSubTypes({
        @JsonSubTypes.Type(value = Made.class, name = "made"),
        @JsonSubTypes.Type(value = Gone.class, name = "gone")
    })
    interface Change {}

    record Made(String type, String note) implements Change {}

    record Gone(String type) implements Change {}

    record Other(String reason) implements Change {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)
    @JsonTypeName("w")
    record InObject(String note) {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, include = JsonTypeInfo.As.WRAPPER_ARRAY)
    @JsonTypeName("w")
    record InArray(String note) {}

    static class Narrow {
        public byte tiny;
        public List<Byte> tinies;
        public Map<Byte, String> byTiny;
        public float single;
        public Float boxed;
        public float[] singles;
        public double wide;
        public double[] wides;
        public OptionalDouble optional;
    }

    static class Old {
        public Date date;
        public Calendar calendar;
        public Timestamp timestamp;
        public java.sql.Date day;

        @JsonFormat(pattern = "dd.MM.yyyy")
        public Date patterned;

        @JsonFormat(lenient = OptBoolean.TRUE)
        public Date lenient;
    }

    private final Fixture fixture;

    LossyDecodingTest(Jackson jackson) {
        this.fixture = new Fixture(jackson);
    }

    private Object read(Sink<?> sink, String json) {
        return item(fixture.handler(sink), text(null, json.replace('\'', '"'))).argument();
    }

    private Throwable refusal(Sink<?> sink, String json) {
        return failure(fixture.handler(sink), text(null, json.replace('\'', '"')))
                .cause();
    }

    @Test
    void textInAnotherEncodingNamesTheSettingThatReadsIt() {
        var texts = new Sink<ConsumerRecord<String, String>>() {};
        byte[] json = "{\"id\":1,\"customer\":\"Köln\"}".getBytes(ISO_8859_1);

        assertThat(failure(fixture.handler(texts), raw(null, COLOGNE)).cause())
                .hasMessageContainingAll("UTF-8", "value.deserializer.encoding");
        assertThat(failure(fixture.handler(texts), raw(COLOGNE, bytes("v"))).cause())
                .hasMessageContaining("key.deserializer.encoding");
        assertThat(failure(fixture.handler(new Sink<Order>() {}), raw(null, json))
                        .cause())
                .hasMessageContaining("value.deserializer.encoding");
        assertThat(failure(fixture.handler(new Sink<ConsumerRecord<Order, String>>() {}), raw(json, null))
                        .cause())
                .hasMessageContaining("key.deserializer.encoding");

        fixture.override("value.deserializer.encoding", "ISO-8859-1").override("key.deserializer.encoding", "latin1 ");
        var record = consumerRecord(fixture.handler(texts), raw(COLOGNE, COLOGNE));
        assertThat(List.of(record.key(), record.value())).containsOnly("Köln");
    }

    @Test
    void aSelectorNeverSeesAMangledKey() {
        MethodHandler handler = fixture.selectors("", "key + value", "").handler(new Sink<String>() {});

        assertThat(failure(handler, raw(COLOGNE, bytes("v"))).cause())
                .hasMessageContaining("key.deserializer.encoding");
    }

    @Test
    void aReplacementCharacterThatWasSentIsText() {
        assertThat(read(new Sink<String>() {}, "K\uFFFDln")).isEqualTo("K\uFFFDln");
    }

    @Test
    void anObjectOfWhichNoPropertyFitsIsUndecodable() {
        assertThat(List.of(
                        refusal(new Sink<Customer>() {}, ENVELOPE),
                        refusal(new Sink<Customer>() {}, "{'Number':7}"),
                        refusal(new Sink<Order>() {}, ENVELOPE),
                        refusal(new Sink<Tolerant>() {}, "{'first_name':'Ann'}"),
                        refusal(new Sink<Flat>() {}, ENVELOPE),
                        refusal(new Sink<List<Customer>>() {}, "[" + ENVELOPE + "]"),
                        failure(
                                        fixture.handler(new Sink<ConsumerRecord<Customer, String>>() {}),
                                        text(ENVELOPE.replace('\'', '"'), "v"))
                                .cause()))
                .allSatisfy(cause -> assertThat(cause)
                        .hasMessageContaining("no property fits")
                        .hasMessageNotContaining("payload"));
    }

    @Test
    void onePropertyThatFitsInAnyWayIsEnough() {
        assertThat(read(new Sink<Customer>() {}, "{'a':{'b':1},'number':7}")).isEqualTo(new Customer(7L));
        assertThat(read(new Sink<Customer>() {}, "{'a':1,'number':null}")).isEqualTo(new Customer(null));
        assertThat(read(new Sink<Customer>() {}, "{}")).isEqualTo(new Customer(null));
        assertThat(read(new Sink<Aliased>() {}, "{'no':7}")).isEqualTo(new Aliased(7L));
        assertThat(read(new Sink<Flat>() {}, "{'c_number':7}")).isEqualTo(new Flat(null, new Customer(7L)));
        assertThat(read(new Sink<Open>() {}, "{'a':1}")).isEqualTo(new Open(null, Map.of("a", 1)));
        assertThat(read(new Sink<Delegating>() {}, "{'a':1}")).isEqualTo(new Delegating(1));
        assertThat(read(new Sink<Ping>() {}, "{'a':1}")).isEqualTo(new Ping());
        assertThat(read(new Sink<Event>() {}, "{'type':'counted'}")).isEqualTo(new Counted(null));
        assertThat(read(new Sink<Counted>() {}, "{'type':'counted'}")).isEqualTo(new Counted(null));
        assertThat(read(new Sink<Map<String, Customer>>() {}, "{'a':{'number':7}}"))
                .isEqualTo(Map.of("a", new Customer(7L)));
    }

    @Test
    void aTypeIdIsNoPropertyThatFits() {
        assertThat(List.of(
                        refusal(new Sink<Event>() {}, "{'type':'counted','payload':{'count':1}}"),
                        refusal(new Sink<Event>() {}, "{'payload':{'count':1},'type':'counted'}"),
                        refusal(new Sink<Counted>() {}, "{'type':'counted','payload':{'count':1}}"),
                        refusal(new Sink<List<Event>>() {}, "[{'type':'counted','payload':1}]"),
                        refusal(new Sink<Change>() {}, "{'type':'made','payload':{'note':'n'}}"),
                        refusal(new Sink<Change>() {}, "{'type':'made','reason':'r'}"),
                        refusal(new Sink<Change>() {}, "{'type':'new','payload':1}"),
                        refusal(new Sink<InObject>() {}, "{'w':{'payload':1}}"),
                        refusal(new Sink<InArray>() {}, "['w',{'payload':1}]")))
                .allSatisfy(cause -> assertThat(cause)
                        .hasMessageContaining("no property fits")
                        .hasMessageNotContaining("payload"));
    }

    @Test
    void aSubtypeNeedsOnePropertyThatFitsIfItHasAny() {
        assertThat(read(new Sink<Event>() {}, "{'a':{},'count':1,'type':'counted'}"))
                .isEqualTo(new Counted(1));
        assertThat(read(new Sink<Change>() {}, "{'type':'made','a':{},'note':'n'}"))
                .isEqualTo(new Made("made", "n"));
        assertThat(read(new Sink<Change>() {}, "{'type':'gone','a':1}")).isEqualTo(new Gone("gone"));
        assertThat(read(new Sink<Change>() {}, "{'reason':'r'}")).isEqualTo(new Other("r"));
        assertThat(read(new Sink<InObject>() {}, "{'w':{'note':'n'}}")).isEqualTo(new InObject("n"));
        assertThat(read(new Sink<InArray>() {}, "['w',{'note':'n'}]")).isEqualTo(new InArray("n"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'tiny':200}",
                "{'tiny':128.0}",
                "{'tiny':'200'}",
                "{'tinies':[255]}",
                "{'byTiny':{'200':'a'}}",
                "{'single':1e50}",
                "{'single':'1e50'}",
                "{'boxed':-1e50}",
                "{'singles':[1,1e50]}",
                "{'wide':1e400}",
                "{'wides':[1e400]}",
                "{'optional':1e400}"
            })
    void aNumberThatItsTypeCannotHoldIsUndecodable(String json) {
        assertThat(refusal(new Sink<Narrow>() {}, json)).hasMessageContaining("out of the range");
    }

    @Test
    void theEndsOfARangeAndASpelledInfinityAreRead() {
        Narrow read = (Narrow)
                read(
                        new Sink<Narrow>() {},
                        "{'tinies':[-128,127,'-1'],'byTiny':{'-1':'a'},'single':3.4028235e38,'boxed':'Infinity','wides':['-Infinity',1]}");

        assertThat(read.tinies).containsExactly((byte) -128, (byte) 127, (byte) -1);
        assertThat(read.single).isEqualTo(Float.MAX_VALUE);
        assertThat(read.boxed).isInfinite();
        assertThat(read.wides).containsExactly(Double.NEGATIVE_INFINITY, 1);
        assertThat(read(new Sink<Map<String, byte[]>>() {}, "{'a':[200]}"))
                .usingRecursiveComparison()
                .isEqualTo(Map.of("a", new byte[] {(byte) 0xC8}));
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'date':%s}", "{'calendar':%s}", "{'timestamp':%s}", "{'day':%s}"})
    void anOldDateIsNeitherMicrosecondsNorADayThatDoesNotExist(String json) {
        var old = new Sink<Old>() {};

        assertThat(refusal(old, json.formatted("1772317800000000"))).hasMessageContaining("milliseconds");
        assertThat(refusal(old, json.formatted("'1772317800000000'"))).hasMessageContaining("milliseconds");
        assertThat(refusal(old, json.formatted("'2026-02-30T00:00:00Z'"))).hasMessageContaining("2026-02-30");
        assertThat(read(old, json.formatted("1772317800000")))
                .usingRecursiveComparison()
                .isEqualTo(read(old, json.formatted("'2026-02-28T22:30:00Z'")));
    }

    @Test
    void theUsersLeniencyWins() {
        Date march = Date.from(Instant.parse("2026-03-02T00:00:00Z"));
        String json = "'2026-02-30T00:00:00Z'";

        assertThat(refusal(new Sink<Old>() {}, "{'patterned':'30.02.2026'}")).hasMessageContaining("30.02.2026");
        assertThat(((Old) read(new Sink<Old>() {}, "{'lenient':" + json + "}")).lenient)
                .isEqualTo(march);
        assertThat(JsonMapper.shared().readValue(json.replace('\'', '"'), Date.class))
                .isEqualTo(march);
        fixture.mapper(JsonMapper.builder().defaultLeniency(true), jackson2().defaultLeniency(true));
        assertThat(read(new Sink<Date>() {}, json)).isEqualTo(march);
        fixture.mapper(
                JsonMapper.builder().defaultDateFormat(new StdDateFormat().withLenient(true)),
                jackson2()
                        .defaultDateFormat(new com.fasterxml.jackson.databind.util.StdDateFormat().withLenient(true)));
        assertThat(read(new Sink<Date>() {}, json)).isEqualTo(march);
        fixture.mapper(
                JsonMapper.builder().defaultTimeZone(TimeZone.getTimeZone("GMT+2")),
                jackson2().defaultTimeZone(TimeZone.getTimeZone("GMT+2")));
        assertThat(read(new Sink<Date>() {}, "'2026-03-02T02:00:00'")).isEqualTo(march);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'instant':'2026-03-01 00:30:00'}", "{'offset':'2026-03-01 00:30:00'}"})
    void aSpaceDoesNotSpareTheOffset(String json) {
        assertThat(refusal(new Sink<Times>() {}, json)).hasMessageContaining("2026-03-01");
    }

    @Test
    void theUsersNamingDecidesWhatFits() {
        fixture.mapper(
                JsonMapper.builder().propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE),
                jackson2().propertyNamingStrategy(com.fasterxml.jackson.databind.PropertyNamingStrategies.SNAKE_CASE));
        assertThat(((Tolerant) read(new Sink<Tolerant>() {}, "{'first_name':'Ann'}")).firstName)
                .isEqualTo("Ann");
        fixture.mapper(
                JsonMapper.builder().enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES),
                jackson2().enable(com.fasterxml.jackson.databind.MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES));
        assertThat(read(new Sink<Customer>() {}, "{'NUMBER':7}")).isEqualTo(new Customer(7L));
        fixture.mapper(
                JsonMapper.builder().enable(DeserializationFeature.ACCEPT_SINGLE_VALUE_AS_ARRAY),
                jackson2().enable(com.fasterxml.jackson.databind.DeserializationFeature.ACCEPT_SINGLE_VALUE_AS_ARRAY));
        assertThat(read(new Sink<List<Customer>>() {}, "{'number':7,'a':{'b':1}}"))
                .isEqualTo(List.of(new Customer(7L)));
        fixture.mapper(
                JsonMapper.builder().enable(DeserializationFeature.UNWRAP_ROOT_VALUE),
                jackson2().enable(com.fasterxml.jackson.databind.DeserializationFeature.UNWRAP_ROOT_VALUE));
        assertThat(read(new Sink<Customer>() {}, "{'Customer':{'number':7}}")).isEqualTo(new Customer(7L));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'plain':%s}",
                "{'boxed':%s}",
                "{'small':%s}",
                "{'big':%s}",
                "{'array':[1,%s]}",
                "{'list':[%s]}",
                "{'optional':%s}",
                "{'optionalLong':%s}",
                "{'event':{'count':%s,'type':'counted'}}"
            })
    void aFractionIsNoIntegerButAWholeNumberIsHoweverItIsWritten(String json) {
        var numbers = new Sink<Numbers>() {};

        assertThat(refusal(numbers, json.formatted("2.9"))).hasMessageContaining("fraction");
        assertThat(List.of(read(numbers, json.formatted("2.0")), read(numbers, json.formatted("0.2e1"))))
                .usingRecursiveFieldByFieldElementComparator()
                .containsOnly(read(numbers, json.formatted("2")));
    }

    @Test
    void aWholeNumberKeepsEveryDigit() {
        assertThat(read(new Sink<Long>() {}, "9007199254740993.0")).isEqualTo(9007199254740993L);
        assertThat(refusal(new Sink<Long>() {}, "2.00000000000000000001")).hasMessageContaining("fraction");
        assertThat(refusal(new Sink<Integer>() {}, "3e9")).hasMessageContaining("range");
        assertThat(failure(fixture.handler(new Sink<ConsumerRecord<Long, String>>() {}), text("2.9", "v"))
                        .cause())
                .hasStackTraceContaining("fraction");
    }

    @Test
    void theUsersSettingForFractionsWins() {
        fixture.mapper(
                JsonMapper.builder()
                        .withCoercionConfig(
                                LogicalType.Integer,
                                to -> to.setCoercion(CoercionInputShape.Float, CoercionAction.TryConvert)),
                jackson2()
                        .withCoercionConfig(
                                com.fasterxml.jackson.databind.type.LogicalType.Integer,
                                to -> to.setCoercion(
                                        com.fasterxml.jackson.databind.cfg.CoercionInputShape.Float,
                                        com.fasterxml.jackson.databind.cfg.CoercionAction.TryConvert)));
        assertThat(read(new Sink<Customer>() {}, "{'number':2.9}")).isEqualTo(new Customer(2L));
        fixture.mapper(
                JsonMapper.builder().disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT),
                jackson2().disable(com.fasterxml.jackson.databind.DeserializationFeature.ACCEPT_FLOAT_AS_INT));
        assertThat(refusal(new Sink<Customer>() {}, "{'number':2.0}")).hasMessageContaining("Floating-point");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'instant':%s}", "{'offset':%s}", "{'zoned':%s}", "{'offset':'%s'}"})
    void epochMillisecondsAreNotTakenForSecondsAndTheNamedSettingReadsThem(String json) {
        var times = new Sink<Times>() {};
        Object expected = read(times, json.formatted("1772317800"));

        assertThat(refusal(times, json.formatted("1772317800000")))
                .hasMessageContainingAll("milliseconds", "read-date-timestamps-as-nanoseconds");
        assertThat(refusal(times, json.formatted("-631152000000"))).hasMessageContaining("milliseconds");

        fixture.mapper(
                JsonMapper.builder().disable(DateTimeFeature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS),
                jackson2()
                        .disable(
                                com.fasterxml.jackson.databind.DeserializationFeature
                                        .READ_DATE_TIMESTAMPS_AS_NANOSECONDS));
        assertThat(read(times, json.formatted("1772317800000"))).isEqualTo(expected);
    }

    @Test
    void onlyANumberIsDoubtedForItsYear() {
        assertThat(refusal(new Sink<Times>() {}, "{'day':20260301}")).hasMessageContaining("year");
        assertThat(read(new Sink<Instant>() {}, "253402300799")).isEqualTo(Instant.parse("9999-12-31T23:59:59Z"));
        assertThat(read(new Sink<Instant>() {}, "'" + Instant.MAX + "'")).isEqualTo(Instant.MAX);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'local':'2026-03-01 00:30:00'}",
                "{'local':'2026-03-01 00:30'}",
                "{'instant':'2026-03-01 00:30:00.123456Z'}",
                "{'offset':'2026-03-01 00:30:00+02:00'}",
                "{'offset':'2026-03-01 00:30:00+02'}",
                "{'zoned':'2026-03-01 00:30:00+01:00[Europe/Berlin]'}",
                "{'old':'2026-03-01 00:30:00'}"
            })
    void aSpaceIsReadAsAT(String json) {
        var times = new Sink<Times>() {};

        assertThat(read(times, json)).isEqualTo(read(times, json.replace(' ', 'T')));
    }

    @Test
    void theUsersFormatForTimesWins() {
        LocalDateTime thirdOfJanuary = LocalDateTime.of(2026, 1, 3, 0, 30);

        assertThat(read(new Sink<Patterned>() {}, "{'at':'2026-03-01 00:30:00'}"))
                .isEqualTo(new Patterned(thirdOfJanuary));
        fixture.mapper(
                JsonMapper.builder()
                        .addModule(new SimpleModule()
                                .addDeserializer(
                                        LocalDateTime.class,
                                        new LocalDateTimeDeserializer(
                                                DateTimeFormatter.ofPattern("yyyy-dd-MM HH:mm:ss")))),
                jackson2()
                        .addModule(new com.fasterxml.jackson.databind.module.SimpleModule()
                                .addDeserializer(
                                        LocalDateTime.class,
                                        new com.fasterxml.jackson.datatype.jsr310.deser.LocalDateTimeDeserializer(
                                                DateTimeFormatter.ofPattern("yyyy-dd-MM HH:mm:ss")))));
        assertThat(read(new Sink<LocalDateTime>() {}, "'2026-03-01 00:30:00'")).isEqualTo(thirdOfJanuary);
    }

    @Test
    void theApplicationsDeserializerOfAnOptionalNumberIsKept() {
        fixture.mapper(
                JsonMapper.builder()
                        .addModule(new SimpleModule()
                                .addDeserializer(OptionalLong.class, new ValueDeserializer<OptionalLong>() {
                                    @Override
                                    public OptionalLong deserialize(JsonParser parser, DeserializationContext context) {
                                        return OptionalLong.of(parser.getDecimalValue()
                                                .movePointRight(2)
                                                .longValueExact());
                                    }
                                })),
                jackson2()
                        .addModule(new com.fasterxml.jackson.databind.module.SimpleModule()
                                .addDeserializer(OptionalLong.class, new JsonDeserializer<OptionalLong>() {
                                    @Override
                                    public OptionalLong deserialize(
                                            com.fasterxml.jackson.core.JsonParser parser,
                                            com.fasterxml.jackson.databind.DeserializationContext context)
                                            throws IOException {
                                        return OptionalLong.of(parser.getDecimalValue()
                                                .movePointRight(2)
                                                .longValueExact());
                                    }
                                })));

        assertThat(read(new Sink<OptionalLong>() {}, "2.95")).isEqualTo(OptionalLong.of(295));
    }
}
