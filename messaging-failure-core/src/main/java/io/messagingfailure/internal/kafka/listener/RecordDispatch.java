package io.messagingfailure.internal.kafka.listener;

import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.RecordInterceptor;
import org.springframework.kafka.listener.adapter.RecordFilterStrategy;
import org.springframework.kafka.listener.adapter.RecordMessagingMessageListenerAdapter;
import org.springframework.kafka.support.Acknowledgment;

/** Takes one record to a record listener. */
final class RecordDispatch implements Dispatch {

    private final Surroundings around;
    private final RecordMessagingMessageListenerAdapter<Object, Object> adapter;
    private final RecordInterceptor<Object, Object> interceptor;
    private final @Nullable RecordFilterStrategy<Object, Object> filter;

    @SuppressWarnings("unchecked")
    RecordDispatch(ListenerSetup setup, Surroundings around) {
        RecordInterceptor<Object, Object> own = setup.recordInterceptor();
        this.around = around;
        this.adapter = (RecordMessagingMessageListenerAdapter<Object, Object>) setup.adapter();
        this.interceptor = own != null ? own : (record, consumer) -> record;
        this.filter = setup.filter();
    }

    @Override
    public void surround(List<ConsumerRecord<Object, Object>> records, Inner inner) {
        ConsumerRecord<Object, Object> record = records.get(0);
        around.onPreparedThread(interceptor, () -> {
            try {
                around.observe(record, () -> intercepted(record, inner));
            } finally {
                around.afterwards(() -> interceptor.afterRecord(record, around.consumer));
            }
        });
    }

    private @Nullable Throwable intercepted(ConsumerRecord<Object, Object> record, Inner inner) {
        try {
            ConsumerRecord<Object, Object> passed = interceptor.intercept(record, around.consumer);
            Throwable failure =
                    passed == null || (filter != null && filter.filter(passed)) ? null : inner.run(List.of(passed));
            report(record, failure);
            return failure;
        } catch (RuntimeException e) {
            report(record, e);
            throw e;
        }
    }

    private void report(ConsumerRecord<Object, Object> record, @Nullable Throwable failure) {
        around.afterwards(() -> {
            if (failure == null) {
                interceptor.success(record, around.consumer);
            } else {
                interceptor.failure(record, around.wrapped(failure), around.consumer);
            }
        });
    }

    @Override
    public void invoke(List<ConsumerRecord<Object, Object>> passed, @Nullable Acknowledgment acknowledgment) {
        adapter.onMessage(passed.get(0), acknowledgment, around.consumer);
    }
}
