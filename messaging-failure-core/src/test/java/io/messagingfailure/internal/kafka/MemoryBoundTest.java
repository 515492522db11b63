package io.messagingfailure.internal.kafka;

import static io.messagingfailure.internal.kafka.Reader.MAX_BYTES;
import static io.messagingfailure.internal.kafka.Reader.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.support.TestKafka;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Records that are small in Kafka, and take at least 80 KB each in memory. */
class MemoryBoundTest {

    private static final int RECORDS = 60;
    private static final int FIT = (int) (MAX_BYTES / 80_000);

    @ParameterizedTest
    @CsvSource({
        "     1, 1, 1000,     1",
        "100000, 1,    0,     0",
        "100000,  ,    0,     0",
        "     1,  ,    2, 50000",
        "      ,  , 1000,     1",
    })
    @Execution(CONCURRENT)
    void theBufferAndItsBatchesHoldWhatFitsAndEveryRecordArrivesWhole(
            Integer keyBytes, Integer valueBytes, int headers, int headerBytes) {
        String topic = TestKafka.newTopic("topic", 1);
        try (var producer = TestKafka.newProducer(Map.of(
                "compression.type",
                "gzip",
                "linger.ms",
                1_000,
                "enable.idempotence",
                false,
                "max.in.flight.requests.per.connection",
                1))) {
            for (int i = 0; i < RECORDS; i++) {
                var record = new ProducerRecord<>(topic, bytes(keyBytes), bytes(valueBytes));
                for (int h = 0; h < headers; h++) {
                    record.headers().add("h" + h, new byte[headerBytes]);
                }
                var unused = producer.send(record);
            }
        }

        try (Reader reader = Reader.of(topic).start()) {
            List<Envelope> read = new ArrayList<>();
            eventually(() -> {
                reader.followGroup();
                // A poll may come on top of a buffer that is nearly full.
                if (reader.source.buffered() > 2 * FIT) {
                    throw new IllegalStateException("The buffer holds " + reader.source.buffered() + " records");
                }
                List<Envelope> batch = reader.source.take(500, MAX_BYTES);
                reader.source.refill();
                assertThat(batch).hasSizeLessThanOrEqualTo(FIT);
                read.addAll(batch);
                assertThat(read.size()).isEqualTo(RECORDS);
            });

            assertThat(read.stream().map(Envelope::offset))
                    .isEqualTo(LongStream.range(0, RECORDS).boxed().toList());
            assertThat(read).allSatisfy(record -> {
                assertThat(record.key()).isEqualTo(bytes(keyBytes));
                assertThat(record.value()).isEqualTo(bytes(valueBytes));
                assertThat(record.headers()).hasSize(headers);
            });
        }
    }

    private static byte[] bytes(Integer length) {
        return length == null ? null : new byte[length];
    }
}
