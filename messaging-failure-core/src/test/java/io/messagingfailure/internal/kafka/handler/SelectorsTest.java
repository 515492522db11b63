package io.messagingfailure.internal.kafka.handler;

import static io.messagingfailure.internal.kafka.handler.Fixture.JSON;
import static io.messagingfailure.internal.kafka.handler.Fixture.failure;
import static io.messagingfailure.internal.kafka.handler.Fixture.header;
import static io.messagingfailure.internal.kafka.handler.Fixture.item;
import static io.messagingfailure.internal.kafka.handler.Fixture.raw;
import static io.messagingfailure.internal.kafka.handler.Fixture.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.kafka.handler.Fixture.Order;
import io.messagingfailure.internal.kafka.handler.Fixture.Sink;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.MessageId;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

@ParameterizedClass
@EnumSource(Jackson.class)
class SelectorsTest {

    private final Jackson jackson;
    private final Fixture fixture;

    SelectorsTest(Jackson jackson) {
        this.jackson = jackson;
        this.fixture = new Fixture(jackson);
    }

    static class Bean {
        public String customer;

        public String getShout() {
            return customer + "!";
        }
    }

    private MethodHandler selecting(String selector, Sink<?> sink) {
        return fixture.selectors(selector, selector, selector).handler(sink);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            key                                 | k
            header:tenant                       | last
            value.customer                      | ann
            value.id                            | 1
            value.customer.toUpperCase()        | ANN
            key + '/' + value.id                | k/1
            key()                               | k
            (#root.key)                         | k
            partition                           | 2
            headers.lastHeader('tenant')        | last
            """)
    void aSelectorGivesTheIdTheGroupAndTheCoalescingKey(String selector, String expected) {
        MethodHandler handler = selecting(selector, new Sink<Order>() {});
        Supplier<Decoded.Item> decode =
                () -> item(handler, text("k", JSON, header("tenant", "first"), header("tenant", "last")));

        assertThat(decode.get().messageId()).isEqualTo(MessageId.of("orders/" + expected + ":" + expected));
        assertThat(decode.get().group()).isEqualTo(expected);
        assertThat(decode.get().coalesceKey())
                .isEqualTo(decode.get().coalesceKey())
                .hasSameHashCodeAs(decode.get().coalesceKey());
    }

    @Test
    void expressionsReadBeansMapsAndTrees() {
        assertThat(group("value.shout", new Sink<Bean>() {})).isEqualTo("ann!");
        assertThat(group("value.customer", new Sink<Map<String, Object>>() {})).isEqualTo("ann");
        assertThat(group("value[customer]", new Sink<Map<String, Object>>() {})).isEqualTo("ann");
        assertThat(group("value.absent", new Sink<Map<String, Object>>() {})).isNull();
        Sink<?> trees = jackson == Jackson.THREE
                ? new Sink<JsonNode>() {}
                : new Sink<com.fasterxml.jackson.databind.JsonNode>() {};
        assertThat(group("value.path('customer')", trees)).isEqualTo("ann");
        assertThat(group("value.path('absent')", trees)).isNull();
    }

    private String group(String selector, Sink<?> sink) {
        return item(selecting(selector, sink), text(null, JSON)).group();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "key", "header:absent", "header:empty", "value.customer"})
    void whatIsMissingSelectsNull(String selector) {
        Decoded.Item item =
                item(selecting(selector, new Sink<Order>() {}), text(null, "{\"id\":1}", header("empty", null)));

        assertThat(Arrays.asList(item.messageId(), item.coalesceKey(), item.group()))
                .containsOnlyNulls();
    }

    @Test
    void anIdIsADuplicateOnlyWithinItsGroup() {
        MethodHandler handler =
                new Fixture().selectors("", "key", "header:tenant").handler(new Sink<Order>() {});
        Envelope first = text("1", JSON, header("tenant", "a"));

        assertThat(Stream.of(
                        first,
                        text("1", JSON, header("tenant", "b")),
                        text("1", JSON, header("tenant", "")),
                        text("1", JSON),
                        text("a:1", JSON),
                        text("b:1", JSON, header("tenant", "a")),
                        text("1", JSON, header("tenant", "a:b")),
                        text("1", JSON, header("tenant", "a%3ab"))))
                .map(record -> item(handler, record).messageId())
                .doesNotHaveDuplicates()
                .containsOnlyOnce(item(handler, first).messageId());
    }

    @Test
    void anEmptyKeyMergesButIsNoId() {
        Decoded.Item item = item(selecting("key", new Sink<Order>() {}), text("", JSON));

        assertThat(item.messageId()).isNull();
        assertThat(item.coalesceKey()).isNotNull();
    }

    @Test
    void distinctBytesStayDistinct() {
        MethodHandler handler = selecting("key", new Sink<byte[]>() {});
        List<Decoded.Item> items = Stream.of("ff", "fe", "00", "61", "41", "6120", "253030", "efbfbd", "3f")
                .map(hex -> item(handler, raw(HexFormat.of().parseHex(hex), new byte[0])))
                .toList();

        assertThat(items).map(Decoded.Item::messageId).doesNotHaveDuplicates();
        assertThat(items).map(Decoded.Item::coalesceKey).doesNotHaveDuplicates();
        assertThat(items).map(Decoded.Item::group).doesNotHaveDuplicates();
    }

    @Test
    void aGroupKeepsItsScript() {
        assertThat(item(selecting("key", new Sink<Order>() {}), text("東京 支店", JSON))
                        .group())
                .isEqualTo("東京 支店");
    }

    @Test
    void theKeyIsDecodedOnlyForAnExpressionThatReadsIt() {
        fixture.property("key.deserializer", LongDeserializer.class);
        Envelope envelope = text("no long", "{\"key\":\"inner\"}");

        assertThat(item(selecting("value.key", new Sink<Object>() {}), envelope).group())
                .isEqualTo("inner");
        assertThat(item(selecting("key", new Sink<Object>() {}), envelope).group())
                .isEqualTo("no long");
        assertThat(failure(selecting("key + 1", new Sink<Object>() {}), envelope)
                        .ownDeserializer())
                .isTrue();
    }

    @Test
    void aSelectorThatThrowsMakesTheRecordUndecodable() {
        Decoded.Undecodable failure =
                failure(selecting("value.customer.substring(9)", new Sink<Order>() {}), text(null, JSON));

        assertThat(failure.cause())
                .hasMessageContaining("value.customer.substring(9)")
                .hasMessageNotContaining("ann");
        assertThat(failure.ownDeserializer()).isFalse();
    }

    @Test
    void aTombstoneNeedsSafeNavigation() {
        Sink<?> sink = new Sink<ConsumerRecord<String, Order>>() {};

        assertThat(failure(selecting("value.id", sink), text("k", null)).cause())
                .hasMessageContaining("value?.");
        assertThat(item(selecting("value?.id", sink), text("k", null)).messageId())
                .isNull();
    }

    @Test
    void anObjectsToStringIsNotTrustedAsAnId() {
        assertThat(failure(selecting("value", new Sink<Bean>() {}), text(null, JSON))
                        .cause())
                .hasMessageContainingAll("deduplicateBy", Bean.class.getName());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "header:",
                "value.",
                "value..id",
                "#{value.id}",
                "T(String)",
                "@bean",
                "value.id = 1",
                "#x",
                "new Object()"
            })
    void badSyntaxIsRefused(String selector) {
        assertThatThrownBy(() -> new Selectors("", selector, ""))
                .isInstanceOf(InvalidHandlerException.class)
                .hasMessageContaining("deduplicateBy = \"" + selector);
    }

    @ParameterizedTest
    @ValueSource(strings = {"typo", "value.typo", "value.customer.typo", "'a' + value.typo"})
    void aPropertyThatCannotExistIsRefusedAtStartUp(String selector) {
        assertThatThrownBy(() -> selecting(selector, new Sink<Order>() {}))
                .isInstanceOf(InvalidHandlerException.class)
                .hasMessageContaining("reads typo");
    }
}
