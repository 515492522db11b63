package io.messagingfailure.kafka.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.deadletter.Header;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.mock.MockProducerFactory;
import org.springframework.kafka.support.KafkaHeaders;

class DeadLetterRecordsTest {

    private static final byte[] KEY = {1};
    private static final byte[] VALUE = {2};

    private static DeadLetter letter(List<Header> headers, String message, String stackTrace) {
        return new DeadLetter(
                42,
                "importer",
                "shop",
                new Envelope("orders", 8, 1L << 40, 1_700_000_000_000L, false, KEY, VALUE, headers),
                1,
                new Failure(
                        Instant.EPOCH,
                        ListenerExecutionFailedException.class.getName(),
                        message,
                        IllegalStateException.class.getName(),
                        "",
                        stackTrace));
    }

    private static List<Header> headers(ProducerRecord<?, ?> record) {
        return Stream.of(record.headers().toArray())
                .map(header -> new Header(header.key(), header.value()))
                .toList();
    }

    @Test
    void itHasEveryHeaderOfSpringKafkasWithTheSameBytes() {
        MockProducer<byte[], byte[]> producer =
                new MockProducer<>(true, null, new ByteArraySerializer(), new ByteArraySerializer());
        DeadLetterPublishingRecoverer recoverer =
                new DeadLetterPublishingRecoverer(new KafkaTemplate<>(new MockProducerFactory<>(() -> producer)));
        recoverer.setVerifyPartition(false);
        recoverer.accept(
                new ConsumerRecord<>(
                        "orders",
                        8,
                        1L << 40,
                        1_700_000_000_000L,
                        TimestampType.CREATE_TIME,
                        1,
                        1,
                        KEY,
                        VALUE,
                        new RecordHeaders().add("own", null),
                        Optional.empty()),
                new ListenerExecutionFailedException("Listener failed", "shop", new IllegalStateException("größe")));
        ProducerRecord<byte[], byte[]> theirs = producer.history().get(0);

        ProducerRecord<byte[], byte[]> ours = DeadLetterRecords.of(
                letter(
                        List.of(new Header("own", null)),
                        new String(
                                theirs.headers()
                                        .lastHeader(KafkaHeaders.DLT_EXCEPTION_MESSAGE)
                                        .value(),
                                UTF_8),
                        new String(
                                theirs.headers()
                                        .lastHeader(KafkaHeaders.DLT_EXCEPTION_STACKTRACE)
                                        .value(),
                                UTF_8)),
                "orders-dlt");

        assertThat(headers(ours))
                .containsAll(headers(theirs))
                .hasSize(headers(theirs).size() + 1);
        assertThat(ours.key()).isEqualTo(KEY);
        assertThat(ours.value()).isEqualTo(VALUE);
    }

    @Test
    void aRecordThatComesBackFromTheTopicGainsNoHeader() {
        List<Header> first = headers(DeadLetterRecords.of(letter(List.of(new Header("own", KEY)), "m", "t"), "dlt"));

        assertThat(headers(DeadLetterRecords.of(letter(first, "m", "t"), "dlt")))
                .isEqualTo(first);
    }
}
