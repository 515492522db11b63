package io.messagingfailure.outbox;

import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Sends records to Kafka if, and only if, the current transaction on the store's {@code DataSource} commits. The bean
 * is safe for many threads, and works in a handler or anywhere else.
 *
 * <p>A record is published at least once, always with the same {@link #MESSAGE_ID}. Records of one topic and key are
 * first published in the order sent: within a transaction, and between transactions that do not overlap or that write a
 * common row.
 */
public interface Outbox {

    /** The header that identifies a record, as a UUID in text. It replaces one that the record has. */
    String MESSAGE_ID = "messaging_message-id";

    /**
     * Sends a record with no headers of its own, as {@link #send(ProducerRecord)} does.
     *
     * @param value null for a tombstone
     */
    default void send(String topic, @Nullable Object key, @Nullable Object value) {
        send(new ProducerRecord<>(topic, key, value));
    }

    /**
     * Serializes the record now, and adds it to the transaction. If this throws, the record is not sent.
     *
     * @throws IllegalStateException if there is no transaction that can still write to the store's {@code DataSource}
     * @throws org.apache.kafka.common.KafkaException if the record cannot be serialized, is too large, or names an
     *     illegal topic
     * @throws org.springframework.dao.TransientDataAccessResourceException if the topic's backlog is full. A handler
     *     that lets this out pauses, and no message is blamed.
     */
    void send(ProducerRecord<?, ?> record);
}
