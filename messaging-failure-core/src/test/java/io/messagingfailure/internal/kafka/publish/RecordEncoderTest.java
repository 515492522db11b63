package io.messagingfailure.internal.kafka.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.deadletter.Header;
import io.messagingfailure.internal.json.JsonLibraries;
import io.messagingfailure.internal.relay.OutgoingRecord;
import io.messagingfailure.outbox.Outbox;
import io.messagingfailure.support.TestKafka;
import java.time.Clock;
import java.time.DayOfWeek;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.support.StaticListableBeanFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.support.serializer.JacksonJsonSerializer;

class RecordEncoderTest {

    private static final UUID ID = UUID.randomUUID();

    record Quote(int cents) {}

    /** Needs the application's own object. */
    public static class ByCents implements Partitioner {
        @Override
        public int partition(String topic, Object key, byte[] keyBytes, Object value, byte[] bytes, Cluster cluster) {
            return ((Quote) value).cents() % cluster.partitionCountForTopic(topic);
        }

        @Override
        public void configure(Map<String, ?> config) {}

        @Override
        public void close() {}
    }

    public static class Stamping implements ProducerInterceptor<Object, Object> {
        @Override
        public ProducerRecord<Object, Object> onSend(ProducerRecord<Object, Object> record) {
            record.headers().add("stamp", null);
            return record;
        }

        @Override
        public void onAcknowledgement(RecordMetadata stored, Exception failure) {}

        @Override
        public void configure(Map<String, ?> config) {}

        @Override
        public void close() {}
    }

    private static OutgoingRecord encode(ProducerFactory<?, ?> factory, ProducerRecord<?, ?> record) {
        try (KafkaBroker broker = new KafkaBroker(factory::getConfigurationProperties, Clock.systemUTC());
                RecordEncoder encoder = new RecordEncoder(
                        factory,
                        () -> JsonLibraries.of(new StaticListableBeanFactory()),
                        header -> header.accept("trace", "now"),
                        broker::cluster,
                        Quote.class.getClassLoader())) {
            return encoder.encode(record, ID);
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
    }

    private static OutgoingRecord encode(Map<String, Object> config, Object key, Object value) {
        return encode(new DefaultKafkaProducerFactory<>(config), new ProducerRecord<>("quotes", key, value));
    }

    @ParameterizedTest
    @ValueSource(classes = {StringSerializer.class, ByteArraySerializer.class})
    void withNoSerializerChosenTextAndBytesGoAsTheyAreAndTheRestAsJson(Class<?> noChoice) {
        Map<String, Object> config = Map.of("key.serializer", noChoice, "value.serializer", noChoice.getName());
        byte[] bytes = {1, 2};

        assertThat(encode(config, "größe", null).key()).isEqualTo("größe".getBytes(UTF_8));
        assertThat(encode(config, "key", null).value()).isNull();
        assertThat(encode(config, null, bytes).value()).isEqualTo(bytes).isNotSameAs(bytes);
        assertThat(encode(config, 7, new Quote(5)).key()).asString().isEqualTo("7");
        assertThat(encode(config, 7, new Quote(5)).value()).asString().isEqualTo("{\"cents\":5}");
    }

    @Test
    void theApplicationsSerializersAndInterceptorsAreUsedAndTheRecordStaysAsItWas() {
        var factory = new DefaultKafkaProducerFactory<>(
                Map.of("key.serializer", LongSerializer.class, "interceptor.classes", Stamping.class.getName()),
                null,
                new JacksonJsonSerializer<>());
        ProducerRecord<Long, Quote> record = new ProducerRecord<>("quotes", 4, 9L, 1L, new Quote(5));
        record.headers()
                .add(Outbox.MESSAGE_ID, new byte[1])
                .add("trace", new byte[1])
                .add("own", new byte[1]);

        OutgoingRecord encoded = encode(factory, record);

        assertThat(encoded.key()).containsExactly(0, 0, 0, 0, 0, 0, 0, 1);
        assertThat(encoded).returns(4, OutgoingRecord::partition).returns(9L, OutgoingRecord::timestamp);
        assertThat(encoded.headers())
                .map(Header::name)
                .containsExactly("own", "stamp", "trace", "__TypeId__", Outbox.MESSAGE_ID);
        assertThat(encoded.headers().get(4).value()).asString().isEqualTo(ID.toString());
        assertThat(record.headers()).hasSize(3);
    }

    @Test
    void aScalarKeyGoesAsItsBareTextAndAValueStaysJson() {
        for (Object key : List.of(ID, DayOfWeek.MONDAY, 7L, -1.5, 'x')) {
            assertThat(encode(Map.of(), key, null).key()).asString().isEqualTo(key.toString());
        }
        assertThat(encode(Map.of(), '{', null).key()).asString().isEqualTo("\"{\"");
        assertThat(encode(Map.of(), new Quote(5), null).key()).asString().isEqualTo("{\"cents\":5}");
        assertThat(encode(Map.of(), null, ID).value()).asString().isEqualTo("\"" + ID + "\"");
    }

    @Test
    void theApplicationsPartitionerSeesItsOwnObjects() {
        var factory = new DefaultKafkaProducerFactory<>(
                Map.of("bootstrap.servers", TestKafka.bootstrapServers(), "partitioner.class", ByCents.class));

        assertThat(encode(factory, new ProducerRecord<>(TestKafka.newTopic("quotes", 3), new Quote(5)))
                        .partition())
                .isEqualTo(2);
    }

    @Test
    void whatKafkaCouldNeverTakeFailsAtOnceAndIsNotQuoted() {
        assertThatThrownBy(() -> encode(Map.of("value.serializer", LongSerializer.class), null, "secret"))
                .isInstanceOf(SerializationException.class)
                .hasMessageContainingAll("java.lang.String", "LongSerializer")
                .hasMessageNotContaining("secret");
        assertThatThrownBy(() -> encode(Map.of("max.request.size", "1000"), null, "x".repeat(900)))
                .isInstanceOf(RecordTooLargeException.class)
                .hasMessageContaining("max.request.size is 1000");
        assertThatThrownBy(
                        () -> encode(new DefaultKafkaProducerFactory<>(Map.of()), new ProducerRecord<>("a b", "value")))
                .hasMessageContaining("not a legal topic name");
    }
}
