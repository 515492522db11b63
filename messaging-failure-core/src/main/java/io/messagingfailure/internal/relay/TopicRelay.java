package io.messagingfailure.internal.relay;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.rules.Backoff;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Publishes the rows of one topic: read the first ones, send them, delete those that the broker confirms, and again.
 * It keeps no cursor, because ids do not commit in order.
 *
 * <p>The lease only saves duplicates. Order does not depend on it: whoever sends a row has first seen each earlier one of
 * its key deleted, or sends that one before it.
 */
final class TopicRelay {

    /** What {@link #step} returns when nothing is left to do. */
    static final long DONE = Long.MAX_VALUE;

    private static final Log log = LogFactory.getLog(Relay.class);

    private static final int MAX_ROWS = 2_000;
    private static final long MAX_BYTES = 4 << 20;
    private static final Duration LEASE = ofSeconds(10);
    private static final long RENEW_MILLIS = LEASE.toMillis() / 3;
    private static final long LOG_EVERY_MILLIS = 60_000;
    private static final Backoff AFTER_FAILURE = new Backoff(ofMillis(100), 2, ofSeconds(10));

    /** Other instances' commits cannot wake the holder, so it looks a few more times before it lets go. */
    private static final Backoff WHILE_EMPTY = new Backoff(ofMillis(5), 2, ofMillis(80));

    private static final int EMPTY_READS = 5;

    /** Longer than those looks take. */
    private static final long LEASE_RETRY_MILLIS = 250;

    private record Flight(List<OutboxRow> rows, CompletableFuture<Broker.Receipt> receipt) {}

    private final String topic;
    private final RelayContext context;
    private final Runnable onReceipt;

    private @Nullable Flight flight;
    private boolean wanted;
    private boolean leased;
    private long renewAt;
    private long notBefore;
    private long lookAt;
    private long logAt;
    private int emptyReads = EMPTY_READS;
    private int failures;

    /** After a failure one row goes alone, which shows whether it is to blame. Each success doubles the number. */
    private int window = MAX_ROWS;

    TopicRelay(String topic, RelayContext context, Runnable onReceipt) {
        this.topic = topic;
        this.context = context;
        this.onReceipt = onReceipt;
    }

    void wake() {
        wanted = true;
    }

    /** Whether it has rows on their way, or is about to, with no failure in the way. */
    boolean isBusy() {
        return failures == 0 && (flight != null || (wanted && context.now() >= notBefore));
    }

    /** Does what is due, and returns when there may be more. */
    long step() {
        try {
            if (flight != null && context.now() >= notBefore) {
                if (!flight.receipt().isDone()) {
                    if (context.now() >= renewAt) {
                        hold();
                    }
                    return renewAt;
                }
                land(flight.rows(), flight.receipt().join());
            }
            long dueAt = wanted ? notBefore : Math.max(notBefore, lookAt);
            return context.now() < dueAt ? dueAt : read();
        } catch (StoreException e) {
            backOff(String.valueOf(e.getMessage()));
        } catch (RuntimeException | Error e) {
            backOff(Failures.summaryWithFrames(e));
        }
        return notBefore;
    }

    private long read() {
        boolean woken = wanted;
        wanted = false;
        if (!hold()) {
            notBefore = context.now() + LEASE_RETRY_MILLIS;
            return woken ? notBefore : DONE;
        }
        List<OutboxRow> rows = context.store().read(topic, window, MAX_BYTES);
        if (!rows.isEmpty()) {
            emptyReads = 0;
            flight = new Flight(rows, context.broker().publish(rows));
            var unused = flight.receipt().thenRun(onReceipt);
            return renewAt;
        }
        if (emptyReads >= EMPTY_READS) {
            release();
            return DONE;
        }
        lookAt = context.now() + WHILE_EMPTY.delay(emptyReads++).toMillis();
        return lookAt;
    }

    private boolean hold() {
        long now = context.now();
        if (!leased || now >= renewAt) {
            leased = context.store().lease(topic, context.holder(), LEASE);
            renewAt = now + RENEW_MILLIS;
        }
        return leased;
    }

    void release() {
        if (leased) {
            leased = false;
            context.store().release(topic, context.holder());
        }
    }

    /** If the rows cannot be deleted the receipt is kept, so that an outage of the database repeats no record. */
    private void land(List<OutboxRow> rows, Broker.Receipt receipt) {
        context.store().remove(topic, receipt.confirmed());
        flight = null;
        wanted = true;
        context.backlog().change(topic, -receipt.confirmed().size());
        context.listener().published(topic, receipt.confirmed().size());
        SendError error = receipt.error();
        if (error == null) {
            failures = 0;
            window = Math.min(2 * window, MAX_ROWS);
            return;
        }
        window = 1;
        if (!receipt.refused()) {
            context.listener().failed(topic, error);
            context.store().noteError(topic, error);
            // Another instance may be able to reach Kafka.
            release();
            backOff("Kafka failed with " + error.type() + ". Check that the topic exists, that the application may"
                    + " write to it, and that its brokers can be reached.");
        } else if (rows.size() == 1) {
            refuse(rows.get(0), error);
        }
    }

    private void refuse(OutboxRow row, SendError error) {
        context.store().refuse(row, error);
        context.listener().failed(topic, error);
        log.error("Kafka refused the outbox record " + row.id() + " of "
                + row.record().size() + " bytes for the topic "
                + topic + " with " + error.type() + ". "
                + (error.type().contains("TooLarge")
                        ? "Raise the topic's max.message.bytes and the producer's max.request.size. "
                        : "")
                + (row.record().deadLetterOf() == null
                        ? "It waits, with the later records of its key, until it is tried again or discarded at"
                                + " the deadletters endpoint, under outbox/refused."
                        : "It is the copy of a dead letter, and is tried again after redelivery-delay."));
    }

    private void backOff(String why) {
        wanted = true;
        notBefore = context.now() + AFTER_FAILURE.delay(failures++).toMillis();
        if (context.now() >= logAt) {
            logAt = context.now() + LOG_EVERY_MILLIS;
            log.error(
                    "The outbox cannot publish to the topic " + topic + ", and keeps trying. Nothing is lost. " + why);
        }
    }
}
