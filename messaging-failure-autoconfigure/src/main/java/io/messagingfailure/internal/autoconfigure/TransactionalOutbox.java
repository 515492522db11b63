package io.messagingfailure.internal.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.jdbc.OutboxWriter;
import io.messagingfailure.internal.json.JsonLibraries;
import io.messagingfailure.internal.kafka.publish.RecordEncoder;
import io.messagingfailure.internal.relay.OutgoingRecord;
import io.messagingfailure.internal.relay.TraceHeaders;
import io.messagingfailure.outbox.Outbox;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.util.function.SingletonSupplier;

/** The {@link Outbox} bean. */
final class TransactionalOutbox implements Outbox, AutoCloseable {

    private final OutboxLifecycle lifecycle;
    private final RecordEncoder encoder;

    TransactionalOutbox(ConfigurableApplicationContext context, OutboxLifecycle lifecycle) {
        this.lifecycle = lifecycle;
        ProducerFactory<?, ?> factory = lifecycle.producerFactory();
        try {
            this.encoder = new RecordEncoder(
                    factory,
                    SingletonSupplier.of(() -> JsonLibraries.of(context)),
                    context.getBeanProvider(TraceHeaders.class).getIfAvailable(() -> header -> {}),
                    lifecycle.isDriven() ? null : lifecycle::cluster,
                    requireNonNull(context.getClassLoader()));
        } catch (ClassNotFoundException | RuntimeException e) {
            throw new InvalidSetupException(
                    "The outbox cannot use the settings of the application's ProducerFactory: " + e + ".",
                    "Check its serializers, partitioner and interceptors, and their own properties.",
                    e);
        }
    }

    @Override
    public void send(ProducerRecord<?, ?> record) {
        OutboxWriter writer = lifecycle.writer();
        writer.add(messageId -> {
            OutgoingRecord encoded = encoder.encode(record, messageId);
            if (!writer.fits(encoded)) {
                throw new RecordTooLargeException("The record for the topic " + encoded.topic() + " takes "
                        + encoded.size() + " bytes. Raise the database's max_allowed_packet to at least twice that.");
            }
            lifecycle.backlog().requireRoom(encoded.topic());
            return encoded;
        });
    }

    @Override
    public void close() {
        encoder.close();
    }
}
