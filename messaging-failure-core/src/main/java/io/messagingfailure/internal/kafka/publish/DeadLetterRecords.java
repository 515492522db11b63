package io.messagingfailure.internal.kafka.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.deadletter.Header;
import java.nio.ByteBuffer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.record.TimestampType;
import org.springframework.kafka.support.KafkaHeaders;

/** Makes the record that spring-kafka's {@code DeadLetterPublishingRecoverer} would, so that the same tools read it. */
final class DeadLetterRecords {

    private static final String ID_HEADER = "messaging_dead-letter-id";
    private static final String DLT_PREFIX = KafkaHeaders.PREFIX + "dlt-";

    private DeadLetterRecords() {}

    /**
     * The record names no partition, as the topic may have fewer than the source, and no timestamp, as an old one would
     * have it expire early. Headers from an earlier time on a dead-letter topic are replaced.
     */
    static ProducerRecord<byte[], byte[]> of(DeadLetter letter, String topic) {
        Envelope original = letter.envelope();
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topic, original.key(), original.value());
        Headers headers = record.headers();
        for (Header header : original.headers()) {
            if (!header.name().startsWith(DLT_PREFIX) && !header.name().equals(ID_HEADER)) {
                headers.add(header.name(), header.value());
            }
        }
        headers.add(KafkaHeaders.DLT_ORIGINAL_TOPIC, text(original.topic()))
                .add(KafkaHeaders.DLT_ORIGINAL_PARTITION, int32(original.partition()))
                .add(KafkaHeaders.DLT_ORIGINAL_OFFSET, int64(original.offset()))
                .add(KafkaHeaders.DLT_ORIGINAL_TIMESTAMP, int64(original.timestamp()))
                .add(
                        KafkaHeaders.DLT_ORIGINAL_TIMESTAMP_TYPE,
                        text(timestampType(original).toString()))
                .add(KafkaHeaders.DLT_ORIGINAL_CONSUMER_GROUP, text(letter.group()));
        Failure failure = letter.failure();
        // For spring-kafka, the cause is what the listener threw: the cause of the container's own wrapper.
        headers.add(KafkaHeaders.DLT_EXCEPTION_FQCN, text(failure.exceptionType()))
                .add(KafkaHeaders.DLT_EXCEPTION_CAUSE_FQCN, text(failure.exceptionType()))
                .add(KafkaHeaders.DLT_EXCEPTION_STACKTRACE, text(failure.stackTrace()))
                .add(ID_HEADER, text(Long.toString(letter.id())));
        if (failure.message() != null) {
            headers.add(KafkaHeaders.DLT_EXCEPTION_MESSAGE, text(failure.message()));
        }
        return record;
    }

    private static TimestampType timestampType(Envelope original) {
        if (original.timestamp() == ConsumerRecord.NO_TIMESTAMP) {
            return TimestampType.NO_TIMESTAMP_TYPE;
        }
        return original.appendTime() ? TimestampType.LOG_APPEND_TIME : TimestampType.CREATE_TIME;
    }

    private static byte[] text(String text) {
        return text.getBytes(UTF_8);
    }

    private static byte[] int32(int number) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
    }

    private static byte[] int64(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }
}
