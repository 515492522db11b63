package io.messagingfailure.support;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.local.LocalKafka;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class LocalKafkaTest {

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aGroupReadsLargeAndTransactionalRecordsAndCommits(String protocol) {
        String topic = TestKafka.newTopic("broker", 1);
        String large = "x".repeat(3 << 20);
        TestKafka.send(topic, null, large);
        try (Producer<byte[], byte[]> producer = TestKafka.newProducer(Map.of("transactional.id", topic))) {
            producer.initTransactions();
            producer.beginTransaction();
            var unused = producer.send(TestKafka.record(topic, "key", "committed"));
            producer.commitTransaction();
        }

        assertThat(read(TestKafka.bootstrapServers(), topic, protocol, 2)).containsExactly(large, "committed");
        assertThat(TestKafka.committedOffset(topic, topic, 0)).isGreaterThanOrEqualTo(2);
    }

    @Test
    void aTopicThatIsCreatedAgainIsEmpty() {
        String topic = TestKafka.newTopic("broker", 1);
        TestKafka.send(topic, null, "old");

        TestKafka.broker().deleteTopic(topic);
        TestKafka.broker().createTopic(topic, 1);

        assertThat(TestKafka.send(topic, null, "new").offset()).isZero();
    }

    @Test
    void recordsSurviveRestarts(@TempDir Path directory) {
        try (LocalKafka kafka = LocalKafka.start(directory, 0);
                Producer<byte[], byte[]> producer =
                        TestKafka.newProducer(Map.of("bootstrap.servers", kafka.bootstrapServers()))) {
            kafka.createTopic("kept", 1);
            kafka.stop();
            kafka.startAgain();
            assertThat(producer.send(TestKafka.record("kept", null, "kept"))).succeedsWithin(ofSeconds(20));
        }
        try (LocalKafka kafka = LocalKafka.start(directory, 0)) {
            assertThat(read(kafka.bootstrapServers(), "kept", "classic", 1)).containsExactly("kept");
        }
    }

    private static List<String> read(String servers, String topic, String protocol, int count) {
        Map<String, Object> config = Map.of(
                "bootstrap.servers", servers,
                "group.id", topic,
                "group.protocol", protocol,
                "auto.offset.reset", "earliest",
                "isolation.level", "read_committed");
        List<String> values = new ArrayList<>();
        try (var consumer = new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(topic));
            while (values.size() < count) {
                consumer.poll(ofMillis(100)).forEach(record -> values.add(record.value()));
            }
            consumer.commitSync();
        }
        return values;
    }
}
