package io.messagingfailure.internal.kafka.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.internal.port.OutboxUnavailableException;
import io.messagingfailure.internal.relay.Broker;
import io.messagingfailure.internal.relay.OutboxRow;
import io.messagingfailure.internal.relay.OutgoingRecord;
import io.messagingfailure.support.TestKafka;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(CONCURRENT)
@Timeout(60)
class KafkaBrokerTest {

    private final KafkaBroker broker = new KafkaBroker(
            () -> Map.of("bootstrap.servers", TestKafka.bootstrapServers(), "max.block.ms", "1500"), Clock.systemUTC());
    private final String topic = TestKafka.uniqueName("events");

    @AfterEach
    void close() {
        broker.close();
    }

    private OutboxRow row(long id, Integer partition, String key, String value) {
        return new OutboxRow(
                id,
                0,
                key == null ? id : key.hashCode(),
                new OutgoingRecord(
                        topic,
                        partition,
                        null,
                        key == null ? null : key.getBytes(UTF_8),
                        value.getBytes(UTF_8),
                        List.of(),
                        null));
    }

    @ParameterizedTest
    @ValueSource(ints = {60_000, 2_000_000})
    void nothingOfAKeyFollowsARecordThatTheBrokerOrTheProducerFindsTooLarge(int size) {
        TestKafka.broker().createTopic(topic, 1, Map.of("max.message.bytes", "50000"));
        List<OutboxRow> rows = IntStream.range(0, 2_000)
                .mapToObj(i -> row(i, null, "key", i == 500 ? "x".repeat(size) : "value " + i))
                .toList();

        Broker.Receipt receipt = broker.publish(rows).join();

        assertThat(receipt.refused()).isTrue();
        assertThat(receipt.error().type()).endsWith("RecordTooLargeException");
        assertThat(receipt.confirmed()).isEqualTo(rows.subList(0, 500));
        assertThat(broker.publish(List.of(row(1, null, "other", "after")))
                        .join()
                        .confirmed())
                .hasSize(1);
        assertThat(TestKafka.read(TestKafka.bootstrapServers(), topic))
                .hasSize(501)
                .last()
                .returns("after", ConsumerRecord::value);
    }

    @Test
    void aMissingKeyOnACompactedTopicAndAMissingPartitionAreTheRecordsFault() {
        TestKafka.broker().createTopic(topic, 1, Map.of("cleanup.policy", "compact"));

        assertThat(broker.publish(List.of(row(1, null, "key", "a"), row(2, null, null, "b")))
                        .join()
                        .refused())
                .isTrue();
        assertThat(broker.publish(List.of(row(3, 9, "key", "c"))).join().refused())
                .isTrue();
        assertThat(broker.publish(List.of(row(4, 0, "key", "d"))).join().confirmed())
                .hasSize(1);
    }

    @Test
    void aMissingPartitionIsRefusedByNameWithoutATimeoutAndTakenOnceItExists() throws Exception {
        TestKafka.broker().createTopic(topic, 1);
        List<OutboxRow> rows = List.of(row(1, 0, "key", "a"), row(2, 1, "key", "b"), row(3, 0, "key", "c"));

        Broker.Receipt receipt = broker.publish(rows).join();

        assertThat(receipt.refused()).isTrue();
        assertThat(receipt.confirmed()).isEqualTo(rows.subList(0, 1));
        assertThat(receipt.error().type()).endsWith("NoSuchPartitionException");
        assertThat(receipt.error().message()).contains("partition 1", topic, "last partition is 0");

        try (Admin admin = Admin.create(Map.<String, Object>of("bootstrap.servers", TestKafka.bootstrapServers()))) {
            admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(2)))
                    .all()
                    .get();
        }
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(
                                broker.publish(rows.subList(1, 2)).join().confirmed())
                        .hasSize(1));
    }

    @Test
    void aProducerThatCannotBeMadeIsAnErrorAndNoRefusal() {
        try (KafkaBroker wrong = new KafkaBroker(() -> Map.of("bootstrap.servers", "no port"), Clock.systemUTC())) {
            Broker.Receipt receipt =
                    wrong.publish(List.of(row(1, null, "key", "a"))).join();

            assertThat(receipt.refused()).isFalse();
            assertThat(receipt.error().type()).endsWith("ConfigException");
            assertThatThrownBy(() -> wrong.cluster(topic)).isInstanceOf(OutboxUnavailableException.class);
        }
    }
}
