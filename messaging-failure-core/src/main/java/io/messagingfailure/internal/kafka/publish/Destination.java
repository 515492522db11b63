package io.messagingfailure.internal.kafka.publish;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.relay.OutgoingRecord;
import java.time.Duration;
import java.util.UUID;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Where a handler's dead letters are published.
 *
 * @param retryDelay how long a copy that Kafka has refused waits
 */
public record Destination(HandlerInfo handler, String topic, Duration retryDelay) {

    /** The record for a dead letter. Its message id follows any that the dead letter came with. */
    public OutgoingRecord copy(DeadLetter letter, UUID messageId) {
        ProducerRecord<byte[], byte[]> record = DeadLetterRecords.of(letter, topic);
        return new OutgoingRecord(
                topic,
                null,
                null,
                record.key(),
                record.value(),
                RecordEncoder.withId(record.headers(), messageId),
                handler.name());
    }
}
