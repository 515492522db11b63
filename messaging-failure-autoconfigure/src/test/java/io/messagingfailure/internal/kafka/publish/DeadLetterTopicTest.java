package io.messagingfailure.internal.kafka.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.BatchHandler;
import io.messagingfailure.local.LocalKafka;
import io.messagingfailure.support.Suite;
import io.messagingfailure.support.TestApplication;
import io.messagingfailure.support.TestDatabase;
import io.messagingfailure.support.TestKafka;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.kafka.support.KafkaHeaders;

@Timeout(60)
@ExtendWith(OutputCaptureExtension.class)
class DeadLetterTopicTest {

    static class Poisoned {

        @BatchHandler(name = "texts", topics = "${topic}")
        void handle(List<String> texts) {
            List<String> poison =
                    texts.stream().filter(text -> text.startsWith("poison")).toList();
            if (!poison.isEmpty()) {
                throw ApplyItemException.deadLetterAndAckOthers(poison);
            }
        }
    }

    static class Looping {

        @BatchHandler(name = "repair", topicPattern = ".*-dlt", groupId = "repair")
        void handle(List<String> texts) {}
    }

    private static void awaitRows(TestApplication app, long deadLetters, long outbox) {
        await().atMost(ofSeconds(30)).untilAsserted(() -> {
            assertThat(app.count("messaging_dead_letter")).isEqualTo(deadLetters);
            assertThat(app.count("messaging_outgoing")).isEqualTo(outbox);
        });
    }

    @Test
    void twoInstancesPublishNinePartitionsToOneAndAnOversizedRecordBlocksNoOther(CapturedOutput output) {
        String dlt = TestKafka.uniqueName("dlt");
        TestKafka.broker().createTopic(dlt, 1, Map.of("max.message.bytes", "50000"));
        try (TestApplication app = new TestApplication(TestDatabase.POSTGRESQL, 9)) {
            app.source(Poisoned.class)
                    .with(
                            "messaging.handlers.texts.dead-letter.topic=" + dlt,
                            "spring.kafka.consumer.properties.group.protocol=consumer",
                            "spring.kafka.producer.value-serializer=org.apache.kafka.common.serialization.LongSerializer",
                            "spring.kafka.producer.properties.transactional.id=own",
                            "messaging.dead-letter.redelivery-delay=300ms",
                            "spring.kafka.producer.batch-size=1MB");
            app.start();
            app.start();
            List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
            for (int i = 0; i < 90; i++) {
                String value = "poison secret " + i + (i == 4 ? "x".repeat(60_000) : "");
                records.add(new ProducerRecord<>(app.topic, i % 9, ("key" + i).getBytes(UTF_8), value.getBytes(UTF_8)));
                records.get(i).headers().add("own", new byte[] {(byte) i});
            }
            TestKafka.send(records);

            awaitRows(app, 90, 1);
            assertThat(TestKafka.readOnce(dlt)).hasSize(89).allSatisfy(record -> {
                int i = record.headers().lastHeader("own").value()[0];
                assertThat(record.key()).isEqualTo("key" + i);
                assertThat(record.value()).isEqualTo("poison secret " + i);
                assertThat(record.headers()
                                .lastHeader(KafkaHeaders.DLT_ORIGINAL_PARTITION)
                                .value())
                        .containsExactly(0, 0, 0, i % 9);
            });
            await().untilAsserted(() ->
                    assertThat(output).contains("max.message.bytes").doesNotContain("secret"));

            TestKafka.configure(dlt, "max.message.bytes", "100000");
            awaitRows(app, 90, 0);
        }
    }

    @Test
    @Tag(Suite.SLOW)
    void aMissingTopicAndABrokerOutageHoldUpNoLaneAndLoseNothingThroughARestart(CapturedOutput output) {
        try (LocalKafka other = LocalKafka.start(Map.of("auto.create.topics.enable", "false"));
                TestApplication app = new TestApplication(TestDatabase.H2, 1)) {
            var first = app.source(Poisoned.class)
                    .with(
                            "messaging.dead-letter.topic=misspelt",
                            "spring.kafka.producer.properties.max.block.ms=300",
                            "messaging.dead-letter.redelivery-delay=300ms",
                            "spring.kafka.producer.bootstrap-servers=" + other.bootstrapServers())
                    .start();
            TestKafka.send(app.topic, null, "poison 1");
            await().atMost(ofSeconds(20))
                    .untilAsserted(() -> assertThat(output).contains("cannot publish to the topic misspelt"));

            other.stop();
            TestKafka.send(app.topic, null, "poison 2");
            awaitRows(app, 2, 2);
            first.close();
            app.with("messaging.dead-letter.topic=late").start();
            other.startAgain();
            other.createTopic("late", 1);
            awaitRows(app, 2, 0);
            assertThat(TestKafka.read(other.bootstrapServers(), "late"))
                    .extracting(ConsumerRecord::value)
                    .containsExactly("poison 1", "poison 2");
        }
    }

    @Test
    void aLoopOrAnIllegalNameIsRefusedAtStartUp() {
        try (TestApplication app = new TestApplication(TestDatabase.H2, 1)) {
            app.source(Poisoned.class, Looping.class).with("messaging.dead-letter.topic=all-dlt");
            assertThatThrownBy(app::start).hasMessageContaining("'repair' would read its own dead letters");

            app.with("messaging.handlers.repair.dead-letter.topic=" + app.topic);
            assertThatThrownBy(app::start).hasMessageContaining("through [" + app.topic + ", all-dlt]");

            app.with("messaging.handlers.repair.dead-letter.topic=a b");
            assertThatThrownBy(app::start).hasMessageContaining("not a legal topic name");

            app.with("messaging.handlers.repair.dead-letter.topic=");
            assertThat(app.start().isRunning()).isTrue();
        }
    }
}
