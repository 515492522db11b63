package io.messagingfailure.internal.kafka.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.deadletter.Header;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.mock.MockProducerFactory;
import org.springframework.kafka.support.KafkaHeaders;

class DeadLetterRecordsTest {

    private static final byte[] KEY = {1};
    private static final byte[] VALUE = {2};

    private static DeadLetter letter(List<Header> headers, Exception thrown) {
        StringWriter trace = new StringWriter();
        thrown.printStackTrace(new PrintWriter(trace));
        return new DeadLetter(
                42,
                "importer",
                "shop",
                new Envelope("orders", 8, 1L << 40, 1_700_000_000_000L, false, KEY, VALUE, headers),
                1,
                new Failure(
                        Instant.EPOCH,
                        thrown.getClass().getName(),
                        thrown.getMessage(),
                        NestedExceptionUtils.getMostSpecificCause(thrown)
                                .getClass()
                                .getName(),
                        "",
                        trace.toString()));
    }

    private static List<Header> headers(ProducerRecord<?, ?> record) {
        return Stream.of(record.headers().toArray())
                .map(header -> new Header(header.key(), header.value()))
                .toList();
    }

    /** The headers that the real recoverer gives the record of {@link #letter}. */
    private static Map<String, Header> theirs(Exception failure) {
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
                failure);
        return headers(producer.history().get(0)).stream().collect(toMap(Header::name, header -> header));
    }

    static Stream<Exception> thrown() {
        return Stream.of(
                new IllegalStateException("größe"),
                new IllegalStateException(),
                new IllegalStateException("outer", new IOException("middle", new ArithmeticException("root"))));
    }

    @ParameterizedTest
    @MethodSource("thrown")
    void itHasEveryHeaderOfSpringKafkasWithTheSameBytes(Exception thrown) {
        Map<String, Header> expected = theirs(new ListenerExecutionFailedException("Listener failed", "shop", thrown));
        // These describe the container's wrapper, and a handler's exception has none.
        Map<String, Header> unwrapped = theirs(thrown);
        Stream.of(
                        KafkaHeaders.DLT_EXCEPTION_FQCN,
                        KafkaHeaders.DLT_EXCEPTION_MESSAGE,
                        KafkaHeaders.DLT_EXCEPTION_STACKTRACE)
                .forEach(name -> expected.compute(name, (same, wrapped) -> unwrapped.get(name)));
        expected.put("id", new Header("messaging_dead-letter-id", "42".getBytes(UTF_8)));

        ProducerRecord<byte[], byte[]> ours =
                DeadLetterRecords.of(letter(List.of(new Header("own", null)), thrown), "orders-dlt");

        assertThat(headers(ours)).containsExactlyInAnyOrderElementsOf(expected.values());
        assertThat(ours.key()).isEqualTo(KEY);
        assertThat(ours.value()).isEqualTo(VALUE);
    }

    @Test
    void aRecordThatComesBackFromTheTopicGainsNoHeader() {
        Exception thrown = new Exception("text");
        List<Header> first = headers(DeadLetterRecords.of(letter(List.of(new Header("own", KEY)), thrown), "dlt"));

        assertThat(headers(DeadLetterRecords.of(letter(first, thrown), "dlt"))).isEqualTo(first);
    }
}
