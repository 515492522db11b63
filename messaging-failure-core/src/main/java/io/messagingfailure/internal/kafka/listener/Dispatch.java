package io.messagingfailure.internal.kafka.listener;

import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.support.Acknowledgment;

/** What a container does with polled records, in two parts, so that the lane's transaction can come between them. */
interface Dispatch {

    /** What runs inside the interceptor, the observation and the filter. */
    @FunctionalInterface
    interface Inner {
        /** Returns what the listener or its transaction failed with, or null. */
        @Nullable
        Throwable run(List<ConsumerRecord<Object, Object>> passed);
    }

    /**
     * Runs the interceptor, the observation and the filter, and {@code inner} unless they drop everything. It throws
     * only what they throw before that.
     */
    void surround(List<ConsumerRecord<Object, Object>> records, Inner inner);

    /** Calls spring-kafka's adapter, which converts the arguments, calls the method and runs its error handler. */
    void invoke(List<ConsumerRecord<Object, Object>> passed, @Nullable Acknowledgment acknowledgment);
}
