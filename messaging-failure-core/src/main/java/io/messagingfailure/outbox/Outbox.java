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
 *
 * <h2>Transactions</h2>
 *
 * <p>A record commits with any transaction of a JDBC or JPA transaction manager bean, also if it is sent from a
 * {@code beforeCommit} callback or a {@code DeadLetterInterceptor}. Under {@code REQUIRES_NEW}, {@code NESTED} or a
 * savepoint of {@code TransactionStatus} it has the fate of that part. A savepoint that is set in SQL or on the connection
 * is not seen. A JPA callback that the commit's own flush triggers comes too late, so flush first. A handler that
 * acknowledges some items must have sent only for those, and one with {@code batch.transactional=false} needs a
 * transaction of its own.
 *
 * <h2>The producer</h2>
 *
 * <p>The {@code ProducerFactory} must be the only or the primary one. Its serializers and its {@code partitioner.class}
 * run in {@code send}, so a key lands where {@code KafkaTemplate} would put it. With a partitioner of your own, sends to
 * a topic fail as with a full backlog until Kafka has once told this process its partitions. Without a serializer of your
 * own, a key such as a UUID, an enum or a number goes as its bare text. A record with no timestamp gets the time of
 * publishing. {@code interceptor.classes} get {@code onSend}, but no acknowledgement. The relay sets {@code acks=all},
 * batching and timeouts itself, and uses no Kafka transaction.
 *
 * <h2>The backlog</h2>
 *
 * <p>The relay starts when this bean is first injected, and needs no handler. Each instance counts the backlog every two
 * seconds, and a transaction's records count once it commits, so the backlog can pass {@code max-pending} by that much.
 * After {@code messaging.outbox.name} has changed, a warning tells of the old name's records once they have waited for
 * ten minutes.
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
