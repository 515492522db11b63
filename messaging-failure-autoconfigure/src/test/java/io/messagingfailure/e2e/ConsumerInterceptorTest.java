package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.support.TestDatabase.H2;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.support.TestKafka;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The application's own interceptors, with polls that unpack to more than {@code max-bytes}. */
public class ConsumerInterceptorTest {

    private static final int RECORDS = 200;
    private static final int SIZE = 3_000;

    public static class Interceptor implements ConsumerInterceptor<byte[], byte[]> {

        private String mode;

        @Override
        public void configure(Map<String, ?> config) {
            mode = (String) config.get("test.mode");
        }

        @Override
        public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
            Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> kept = new HashMap<>();
            for (TopicPartition partition : records.partitions()) {
                kept.put(
                        partition,
                        records.records(partition).stream()
                                .flatMap(this::change)
                                .toList());
            }
            kept.values().removeIf(List::isEmpty);
            return new ConsumerRecords<>(kept, records.nextOffsets());
        }

        private Stream<ConsumerRecord<byte[], byte[]>> change(ConsumerRecord<byte[], byte[]> record) {
            return switch (mode) {
                case "filters by header" ->
                    Stream.of(record).filter(r -> r.headers().lastHeader("keep") != null);
                case "copies values" -> Stream.of(copy(record, record.topic()));
                case "renames the topic" -> Stream.of(copy(record, "other"));
                case "splits records" -> Stream.of(record, record);
                default -> throw new IllegalArgumentException(mode);
            };
        }

        private static ConsumerRecord<byte[], byte[]> copy(ConsumerRecord<byte[], byte[]> record, String topic) {
            return new ConsumerRecord<>(
                    topic,
                    record.partition(),
                    record.offset(),
                    record.timestamp(),
                    record.timestampType(),
                    record.serializedKeySize(),
                    record.serializedValueSize(),
                    record.key(),
                    record.value() == null ? null : record.value().clone(),
                    record.headers(),
                    Optional.empty());
        }

        @Override
        public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

        @Override
        public void close() {}
    }

    private static Scenario intercepted(String mode) {
        return new Scenario(H2, 2)
                .withConsumer("interceptor.classes=" + Interceptor.class.getName(), "test.mode=" + mode);
    }

    @ParameterizedTest
    @ValueSource(strings = {"filters by header", "copies values"})
    @Execution(CONCURRENT)
    void everyRecordArrivesWholeAndOnce(String mode) {
        try (Scenario s = intercepted(mode).with("messaging.batch.max-bytes=60KB")) {
            List<String> expected = new ArrayList<>();
            List<Future<?>> sent = new ArrayList<>();
            try (Producer<byte[], byte[]> producer =
                    TestKafka.newProducer(Map.of("compression.type", "gzip", "linger.ms", 1_000))) {
                IntStream.range(0, RECORDS).forEach(i -> {
                    boolean tombstone = i % 7 == 3;
                    ProducerRecord<byte[], byte[]> record =
                            s.record(i % 2, "key" + i, tombstone ? null : "x".repeat(SIZE));
                    record.headers().add("keep", "yes".getBytes(UTF_8));
                    expected.add("key" + i + " " + (tombstone ? null : SIZE));
                    sent.add(producer.send(record));
                });
            }
            assertThat(sent).allSatisfy(result -> assertThat(result).succeedsWithin(Waits.PATIENCE));
            List<String> seen = new CopyOnWriteArrayList<>();
            s.script(delivery -> delivery.records()
                    .forEach(record -> seen.add(record.key() + " "
                            + (record.value() == null ? null : record.value().length()))));

            s.start();

            eventually(() -> assertThat(s.committed()).isEqualTo(RECORDS));
            assertThat(seen).containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"renames the topic", "splits records"})
    @Execution(CONCURRENT)
    void anInterceptorThatChangesWhereRecordsAreFromStopsTheHandler(String mode) {
        try (Scenario s = intercepted(mode)) {
            s.send("A", "B");

            assertThat(Advice.awaitStop(s, s.start()).text()).contains("ConsumerInterceptor");

            assertThat(s.committed()).isZero();
            assertThat(s.applied()).isEmpty();
        }
    }
}
