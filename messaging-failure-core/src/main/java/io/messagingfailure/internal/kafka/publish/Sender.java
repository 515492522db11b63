package io.messagingfailure.internal.kafka.publish;

import static java.time.Duration.ofMillis;
import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.port.Outbox;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** A producer of raw bytes with the application's brokers and security. It is created when it is first needed. */
final class Sender implements AutoCloseable {

    private static final int BLOCK_MILLIS = 3_000;
    private static final int REQUEST_MILLIS = 15_000;
    private static final int DELIVERY_MILLIS = 30_000;
    private static final int BATCH_BYTES = 16 << 10;

    /** Well above the time that {@link #send} takes to succeed or give up. */
    static final Duration LONGEST_SEND = ofMillis(2L * DELIVERY_MILLIS);

    private final Map<String, Object> config;
    private @Nullable Producer<byte[], byte[]> producer;
    private boolean closed;

    Sender(Map<String, Object> applicationConfig) {
        config = new HashMap<>(applicationConfig);
        // These expect the application's own types, or its transactions.
        config.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        config.remove(ProducerConfig.INTERCEPTOR_CLASSES_CONFIG);
        config.remove(ProducerConfig.PARTITIONER_CLASS_CONFIG);
        config.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        config.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        config.computeIfPresent(ProducerConfig.CLIENT_ID_CONFIG, (name, id) -> id + "-dead-letters");
        config.put(ProducerConfig.ACKS_CONFIG, "all");
        config.put(ProducerConfig.LINGER_MS_CONFIG, 5);
        // Small batches, so that a record too large for the topic shares a batch with no other.
        config.put(ProducerConfig.BATCH_SIZE_CONFIG, BATCH_BYTES);
        config.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, BLOCK_MILLIS);
        config.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, REQUEST_MILLIS);
        config.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, DELIVERY_MILLIS);
    }

    /** @throws KafkaException if the topic cannot be found now */
    void find(String topic) {
        producer().partitionsFor(topic);
    }

    /**
     * Sends the copies in order, waits, and returns why each failed that the broker has not confirmed.
     *
     * @throws KafkaException if the producer is broken
     */
    Map<Outbox.Copy, Throwable> send(List<Outbox.Copy> copies, String topic) {
        Map<Outbox.Copy, CompletableFuture<Boolean>> results = new LinkedHashMap<>();
        AtomicReference<@Nullable Exception> outage = new AtomicReference<>();
        for (Outbox.Copy copy : copies) {
            CompletableFuture<Boolean> result = new CompletableFuture<>();
            results.put(copy, result);
            Exception known = outage.get();
            if (known != null) {
                // Each further send would wait as long for the topic.
                result.completeExceptionally(known);
                continue;
            }
            var unused = producer().send(DeadLetterRecords.of(copy.deadLetter(), topic), (stored, failure) -> {
                if (failure == null) {
                    result.complete(true);
                } else {
                    result.completeExceptionally(failure);
                    if (failure instanceof RetriableException) {
                        outage.set(failure);
                    }
                }
            });
        }
        Map<Outbox.Copy, Throwable> failures = new LinkedHashMap<>();
        results.forEach((copy, result) -> {
            try {
                result.join();
            } catch (CompletionException e) {
                failures.put(copy, requireNonNull(e.getCause()));
            }
        });
        return failures;
    }

    private synchronized Producer<byte[], byte[]> producer() {
        if (closed) {
            throw new KafkaException("The application is shutting down");
        }
        if (producer == null) {
            producer = new KafkaProducer<>(config);
        }
        return producer;
    }

    /** Some errors leave a producer useless for good, so the next send gets a new one. */
    synchronized void reset() {
        if (producer != null) {
            producer.close(Duration.ZERO);
            producer = null;
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        reset();
    }
}
