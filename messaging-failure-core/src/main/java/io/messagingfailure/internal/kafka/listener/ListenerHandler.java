package io.messagingfailure.internal.kafka.listener;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.internal.kafka.handler.DeliveryHeaders;
import io.messagingfailure.internal.kafka.handler.KafkaOutput;
import io.messagingfailure.internal.kafka.handler.RecordReader;
import io.messagingfailure.internal.port.Decoded;
import io.messagingfailure.internal.port.Handler;
import io.messagingfailure.internal.port.InvalidItemException;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.ListenerExecutionFailedException;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.handler.annotation.support.MethodArgumentNotValidException;

/** Decodes records for an adopted listener and calls it. Each lane has its own. */
public final class ListenerHandler implements Handler, AutoCloseable {

    /** The delivery that {@link #around} has begun on this thread. */
    private static final ThreadLocal<@Nullable Delivery> IN_TRANSACTION = new ThreadLocal<>();

    private final AdoptedListener listener;
    private final RecordReader reader;
    private final boolean transactional;
    private final int lane;
    private final Dispatch dispatch;
    private final Acknowledgments acknowledgments;
    private final boolean countsAttempts;
    private final byte @Nullable [] info;

    /** @param transactional whether the listener runs in the lane's transaction */
    public ListenerHandler(AdoptedListener listener, RecordReader reader, String group, boolean transactional) {
        ListenerSetup setup = listener.setup();
        this.listener = listener;
        this.reader = reader;
        this.transactional = transactional;
        this.lane = listener.takeLaneNumber();
        Surroundings around = new Surroundings(listener, group, lane);
        this.dispatch = setup.isBatch() ? new BatchDispatch(setup, around) : new RecordDispatch(setup, around);
        this.acknowledgments = new Acknowledgments(listener);
        this.countsAttempts = setup.properties().isDeliveryAttemptHeader();
        this.info = setup.container().getListenerInfo();
    }

    @Override
    public Decoded decode(Envelope envelope) {
        Decoded decoded = reader.decode(envelope);
        if (info != null && decoded instanceof Decoded.Item item) {
            recordOf(item).headers().add(KafkaHeaders.LISTENER_INFO, info.clone());
        }
        return decoded;
    }

    @Override
    public void delivering(Decoded.Item item, int attempt, long deadLetterId) {
        if (countsAttempts || deadLetterId != 0) {
            DeliveryHeaders.set(recordOf(item).headers(), attempt, deadLetterId);
        }
    }

    @Override
    public boolean commitsItself() {
        return !transactional;
    }

    /** An interceptor ran outside the listener's transaction, where it may choose the tenant, and so it does here. */
    @Override
    public void around(List<Decoded.Item> items, Supplier<@Nullable Throwable> transaction) {
        if (!transactional) {
            Handler.super.around(items, transaction);
            return;
        }
        Delivery delivery = new Delivery(items);
        IN_TRANSACTION.set(delivery);
        try {
            dispatch.surround(delivery.records, passed -> {
                delivery.passed = passed;
                Throwable failure = transaction.get();
                return delivery.failure != null ? delivery.failure : failure;
            });
            if (delivery.passed == null) {
                // Everything was dropped, and the position must still move.
                Handler.super.around(items, transaction);
            }
        } finally {
            IN_TRANSACTION.remove();
        }
    }

    @Override
    public void handle(List<Decoded.Item> items) throws Throwable {
        Delivery delivery = transactional ? requireNonNull(IN_TRANSACTION.get()) : new Delivery(items);
        if (!transactional) {
            dispatch.surround(delivery.records, delivery::invoke);
        } else if (delivery.passed != null) {
            KafkaOutput.register();
            delivery.invoke(delivery.passed);
        }
        if (delivery.forLane != null) {
            throw delivery.forLane;
        }
    }

    @Override
    public void close() {
        reader.close();
        listener.returnLaneNumber(lane);
    }

    @SuppressWarnings("unchecked")
    private static ConsumerRecord<Object, Object> recordOf(Decoded.Item item) {
        return (ConsumerRecord<Object, Object>) item.argument();
    }

    /** Rules and dead letters are about what the listener threw. */
    private static Throwable unwrapped(Throwable thrown) {
        Throwable failure = thrown;
        while ((failure instanceof ListenerExecutionFailedException || failure instanceof UndeclaredThrowableException)
                && failure.getCause() != null) {
            failure = failure.getCause();
        }
        return failure;
    }

    /** One call. */
    private final class Delivery {

        final List<ConsumerRecord<Object, Object>> records;

        @Nullable
        List<ConsumerRecord<Object, Object>> passed;

        @Nullable
        Throwable failure;

        /** The failure, in the terms of the lane. */
        @Nullable
        Throwable forLane;

        Delivery(List<Decoded.Item> items) {
            records = items.stream().map(ListenerHandler::recordOf).toList();
        }

        @Nullable
        Throwable invoke(List<ConsumerRecord<Object, Object>> given) {
            List<ConsumerRecord<Object, Object>> lent = new ArrayList<>(given);
            CallAcknowledgment acknowledgment = acknowledgments.begin();
            Throwable thrown = null;
            try {
                Replies replies = listener.replies();
                if (replies == null) {
                    dispatch.invoke(lent, acknowledgment);
                } else {
                    replies.sendAfter(() -> dispatch.invoke(lent, acknowledgment));
                }
            } catch (Throwable e) {
                thrown = unwrapped(e);
            }
            Throwable nack = acknowledgment == null ? null : acknowledgments.end(acknowledgment, thrown == null);
            failure = thrown != null ? thrown : nack;
            if (failure instanceof MethodArgumentNotValidException && listener.takesOne()) {
                forLane = ApplyItemException.failAndReplayOthers(
                        List.of(new ItemFailure(ApplyItemException.index(0), new InvalidItemException(failure))));
            } else if (failure != null && !listener.takesOne()) {
                boolean earlierAreDone = !transactional && (thrown == null || !listener.rollsBackOn(thrown));
                forLane = new NamedRecords(records, given).translate(failure, earlierAreDone, !lent.equals(given));
            } else {
                forLane = failure;
            }
            return failure;
        }
    }
}
