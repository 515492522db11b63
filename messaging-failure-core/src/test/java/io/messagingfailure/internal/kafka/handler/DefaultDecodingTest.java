package io.messagingfailure.internal.kafka.handler;

import static io.messagingfailure.internal.kafka.handler.Fixture.JSON;
import static io.messagingfailure.internal.kafka.handler.Fixture.ORDER;
import static io.messagingfailure.internal.kafka.handler.Fixture.bytes;
import static io.messagingfailure.internal.kafka.handler.Fixture.consumerRecord;
import static io.messagingfailure.internal.kafka.handler.Fixture.failure;
import static io.messagingfailure.internal.kafka.handler.Fixture.header;
import static io.messagingfailure.internal.kafka.handler.Fixture.item;
import static io.messagingfailure.internal.kafka.handler.Fixture.raw;
import static io.messagingfailure.internal.kafka.handler.Fixture.text;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.kafka.handler.Fixture.Order;
import io.messagingfailure.internal.kafka.handler.Fixture.Sink;
import io.messagingfailure.internal.port.Decoded;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(Jackson.class)
class DefaultDecodingTest {

    private final Fixture fixture;
    private final MethodHandler orders;

    DefaultDecodingTest(Jackson jackson) {
        this.fixture = new Fixture(jackson);
        this.records = fixture.handler(new Sink<ConsumerRecord<String, Order>>() {});
        this.orders = fixture.handler(new Sink<Order>() {});
    }

    private final MethodHandler records;

    @ParameterizedTest
    @ValueSource(
            strings = {JSON, "\uFEFF" + JSON, "\r\n " + JSON + "\r\n", "{\"more\":[{}],\"customer\":\"ann\",\"id\":1}"})
    void untidyJsonReadsLikeCleanJson(String payload) {
        assertThat(item(orders, text(null, payload)).argument()).isEqualTo(ORDER);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16", "UTF-16LE"})
    void otherScriptsSurvive(String charset) {
        byte[] payload = "{\"id\":1,\"customer\":\"Zoë 山田 محمد 🙂\"}".getBytes(Charset.forName(charset));

        assertThat(item(orders, raw(null, payload)).argument()).isEqualTo(new Order(1, "Zoë 山田 محمد 🙂"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " ", "null", "{", "[]", JSON + "x", JSON + JSON})
    void whatIsNotOneJsonValueOfTheTypeIsUndecodable(String payload) {
        assertThat(failure(orders, text(null, payload)).ownDeserializer()).isFalse();
        assertThat(failure(records, text(null, payload)).ownDeserializer()).isFalse();
    }

    @Test
    void stringsAndBytesArriveAsTheyAreUnderEitherDefault() {
        fixture.property("value.deserializer", ByteArrayDeserializer.class.getName());

        assertThat(item(fixture.handler(new Sink<String>() {}), text(null, "\"a\""))
                        .argument())
                .isEqualTo("\"a\"");
        assertThat(item(fixture.handler(new Sink<byte[]>() {}), text(null, "")).argument())
                .isEqualTo(new byte[0]);
        assertThat(item(fixture.handler(new Sink<Order>() {}), text(null, JSON)).argument())
                .isEqualTo(ORDER);
    }

    @Test
    void theConfiguredEncodingApplies() {
        fixture.property("value.deserializer.encoding", "ISO-8859-1");
        Envelope latin = raw(null, "{\"id\":1,\"customer\":\"Zoë\"}".getBytes(ISO_8859_1));

        assertThat(item(fixture.handler(new Sink<Order>() {}), latin).argument())
                .isEqualTo(new Order(1, "Zoë"));
        assertThat(item(fixture.handler(new Sink<String>() {}), latin).argument())
                .asString()
                .contains("Zoë");
    }

    @Test
    void aRecordCarriesItsOriginAndItsValueNamesTheItem() {
        Decoded.Item item = item(records, text("k", JSON, header("a", "1"), header("a", null)));

        ConsumerRecord<?, ?> record = (ConsumerRecord<?, ?>) item.argument();
        assertThat(List.of(record.topic(), record.partition(), record.offset(), record.timestamp(), record.key()))
                .isEqualTo(List.of("orders", 2, 7L, 1000L, "k"));
        assertThat(record.timestampType()).isEqualTo(TimestampType.CREATE_TIME);
        assertThat(record.headers()).extracting(each -> each.value()).containsExactly(bytes("1"), null);
        assertThat(item.value()).isSameAs(record.value());
    }

    @Test
    void nothingThatTheHandlerGetsSharesBytesWithTheEnvelope() {
        Envelope envelope = text("k", "v", header("h", "x"));
        var record = consumerRecord(fixture.handler(new Sink<ConsumerRecord<byte[], byte[]>>() {}), envelope);

        ((byte[]) record.key())[0] = 0;
        ((byte[]) record.value())[0] = 0;
        record.headers().lastHeader("h").value()[0] = 0;
        record.headers().remove("h");

        assertThat(envelope).isEqualTo(text("k", "v", header("h", "x")));
    }

    @Test
    void aTombstoneReachesOnlyAHandlerOfRecords() {
        Envelope tombstone = text("k", null);

        assertThat(orders.decode(tombstone))
                .isInstanceOfSatisfying(
                        Decoded.Tombstone.class,
                        decoded ->
                                assertThat(decoded.reason()).hasMessageContaining("messaging.batch.tombstones: skip"));
        fixture.skipTombstones();
        assertThat(fixture.handler(new Sink<Order>() {}).decode(tombstone)).isEqualTo(Decoded.SKIPPED);
        assertThat(consumerRecord(fixture.handler(new Sink<ConsumerRecord<String, Order>>() {}), tombstone)
                        .value())
                .isNull();
    }

    @Test
    void keysAreReadByTheirType() {
        UUID id = UUID.fromString("123e4567-e89b-12d3-a456-426614174000");

        assertThat(key(new Sink<ConsumerRecord<UUID, String>>() {}, id.toString()))
                .isEqualTo(id);
        assertThat(key(new Sink<ConsumerRecord<UUID, String>>() {}, "\"" + id + "\""))
                .isEqualTo(id);
        assertThat(key(new Sink<ConsumerRecord<TimeUnit, String>>() {}, "DAYS")).isEqualTo(TimeUnit.DAYS);
        assertThat(key(new Sink<ConsumerRecord<Long, String>>() {}, "42")).isEqualTo(42L);
        assertThat(key(new Sink<ConsumerRecord<Order, String>>() {}, JSON)).isEqualTo(ORDER);
        assertThat(key(new Sink<ConsumerRecord<?, String>>() {}, "42")).isEqualTo("42");
        assertThat(key(new Sink<ConsumerRecord<String, String>>() {}, "")).isEqualTo("");
        assertThat(key(new Sink<ConsumerRecord<Long, String>>() {}, null)).isNull();
    }

    private Object key(Sink<?> sink, String key) {
        return consumerRecord(fixture.handler(sink), text(key, "v")).key();
    }

    @Test
    void aBinaryNumberIsNeverMistakenForADigit() {
        byte[] fortyNine = {0, 0, 0, '1'};
        MethodHandler numbers = fixture.handler(new Sink<ConsumerRecord<Integer, Integer>>() {});

        assertThat(failure(numbers, raw(fortyNine, bytes("1"))).cause()).hasMessageContaining("key.deserializer");
        assertThat(numbers.decode(raw(null, fortyNine))).isInstanceOf(Decoded.Undecodable.class);
    }

    record Box<T>(T content) {}

    record Deep(Order order, Instant at, BigDecimal sum, UUID id, TimeUnit unit, Box<String> box, Deep next) {}

    record Basket(List<String> lines) {}

    @Test
    void onlyProvablyUnchangeableItemsCountAsImmutable() {
        assertThat(List.of(new Sink<String>() {}, new Sink<Deep>() {}, new Sink<Box<Order>>() {}))
                .allMatch(this::immutable);
        assertThat(List.of(
                        new Sink<byte[]>() {},
                        new Sink<Object>() {},
                        new Sink<Basket>() {},
                        new Sink<Box<Instant[]>>() {},
                        new Sink<Box<Box<Basket>>>() {},
                        new Sink<Map<String, String>>() {},
                        new Sink<ConsumerRecord<String, String>>() {}))
                .noneMatch(this::immutable);
    }

    private boolean immutable(Sink<?> sink) {
        return item(fixture.handler(sink), text(null, "{}")).immutable();
    }
}
