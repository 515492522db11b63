package io.messagingfailure.internal.kafka.publish;

import io.messagingfailure.internal.relay.Broker;
import io.messagingfailure.internal.relay.OutboxRow;
import io.messagingfailure.internal.relay.OutgoingRecord;
import io.messagingfailure.internal.relay.SendError;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/**
 * Some rows of one topic on their way through the producer.
 *
 * <p>A producer goes on with the records behind one that has failed. So if one of those has the same key, the failure's
 * callback closes the producer. That runs on the producer's own thread, before it can make another request.
 */
final class Publication {

    private final List<OutboxRow> rows;
    private final KafkaBroker broker;
    private final InstantSource clock;
    private final boolean repeatsAKey;
    private final boolean[] confirmed;
    private final CompletableFuture<Broker.Receipt> receipt = new CompletableFuture<>();

    /** The callbacks that are yet to come, and one for the sending thread. */
    private final AtomicInteger open = new AtomicInteger(1);

    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile boolean stopped;
    private @Nullable Throwable failure;
    private boolean refused;

    /** How many partitions the sending thread knows the topic to have. */
    private int partitions;

    Publication(List<OutboxRow> rows, KafkaBroker broker, InstantSource clock) {
        this.rows = rows;
        this.broker = broker;
        this.clock = clock;
        this.repeatsAKey = rows.stream().map(OutboxRow::keyHash).distinct().count() < rows.size();
        this.confirmed = new boolean[rows.size()];
    }

    CompletableFuture<Broker.Receipt> receipt() {
        return receipt;
    }

    void send() {
        try {
            Producer<byte[], byte[]> producer = broker.producer();
            for (int i = 0; i < rows.size() && !stopped; i++) {
                if (hasPartition(producer, rows.get(i).record())) {
                    send(producer, i);
                }
            }
        } catch (RuntimeException | Error e) {
            note(e, false);
        } finally {
            answered();
        }
    }

    /** Stops the publication if not. The producer would wait for the partition, and then have only a timeout to show. */
    private boolean hasPartition(Producer<byte[], byte[]> producer, OutgoingRecord record) {
        Integer partition = record.partition();
        if (partition == null || partition < partitions) {
            return true;
        }
        try {
            partitions = producer.partitionsFor(record.topic()).size();
            if (partition >= partitions) {
                partitions = broker.countPartitions(record.topic());
            }
        } catch (RuntimeException e) {
            failed(producer, e, false, false);
            return false;
        }
        if (partition >= partitions) {
            failed(producer, new NoSuchPartitionException(record.topic(), partition, partitions), true, false);
        }
        return partition < partitions;
    }

    private void send(Producer<byte[], byte[]> producer, int index) {
        OutgoingRecord record = rows.get(index).record();
        Thread sender = Thread.currentThread();
        AtomicBoolean waiting = new AtomicBoolean(true);
        open.incrementAndGet();
        try {
            var unused = producer.send(toKafka(record), (stored, exception) -> {
                if (exception == null) {
                    confirmed[index] = true;
                } else if (sender.equals(Thread.currentThread())) {
                    // The producer never took it, and has nothing behind it.
                    failed(producer, exception, isRefusal(exception), false);
                } else {
                    failed(producer, exception, isRefusal(exception), repeatsAKey);
                }
                if (waiting.getAndSet(false)) {
                    answered();
                }
            });
        } catch (RuntimeException | Error e) {
            // What send() throws leaves a producer useless for good.
            failed(producer, e, false, true);
            if (waiting.getAndSet(false)) {
                answered();
            }
        }
    }

    private static ProducerRecord<byte[], byte[]> toKafka(OutgoingRecord record) {
        ProducerRecord<byte[], byte[]> converted = new ProducerRecord<>(
                record.topic(), record.partition(), record.timestamp(), record.key(), record.value());
        record.headers().forEach(header -> converted.headers().add(header.name(), header.value()));
        return converted;
    }

    private static boolean isRefusal(Exception exception) {
        return exception instanceof RecordTooLargeException
                || exception instanceof RecordBatchTooLargeException
                || exception instanceof InvalidRecordException
                || exception instanceof InvalidTimestampException;
    }

    /** What fails because somebody has closed the producer says nothing about this topic. */
    private void failed(Producer<byte[], byte[]> producer, Throwable exception, boolean refusal, boolean close) {
        stopped = true;
        if (refusal || broker.isCurrent(producer)) {
            note(exception, refusal);
        }
        if (close && closed.compareAndSet(false, true)) {
            broker.abandon(producer);
        }
    }

    /** A refused record fails the others of its batch too, with an exception that says less. */
    private synchronized void note(Throwable exception, boolean refusal) {
        if (failure == null || (refusal && !refused)) {
            failure = exception;
            refused = refusal;
        }
    }

    private void answered() {
        if (open.decrementAndGet() == 0) {
            receipt.complete(result());
        }
    }

    private synchronized Broker.Receipt result() {
        List<OutboxRow> done = IntStream.range(0, rows.size())
                .filter(i -> confirmed[i])
                .mapToObj(rows::get)
                .toList();
        SendError error = failure == null
                ? null
                : new SendError(
                        clock.instant(),
                        NestedExceptionUtils.getMostSpecificCause(failure)
                                .getClass()
                                .getName(),
                        failure.getMessage());
        return new Broker.Receipt(done, error, refused);
    }
}
