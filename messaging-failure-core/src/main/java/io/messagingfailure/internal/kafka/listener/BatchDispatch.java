package io.messagingfailure.internal.kafka.listener;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.adapter.BatchMessagingMessageListenerAdapter;
import org.springframework.kafka.listener.adapter.RecordFilterStrategy;
import org.springframework.kafka.support.Acknowledgment;

/** Takes records to a batch listener. As in a poll, those of one partition are together. */
final class BatchDispatch implements Dispatch {

    private final Surroundings around;
    private final BatchMessagingMessageListenerAdapter<Object, Object> adapter;
    private final BatchInterceptor<Object, Object> interceptor;
    private final @Nullable RecordFilterStrategy<Object, Object> filter;
    private final boolean observesEach;

    @SuppressWarnings("unchecked")
    BatchDispatch(ListenerSetup setup, Surroundings around) {
        BatchInterceptor<Object, Object> own = setup.batchInterceptor();
        this.around = around;
        this.adapter = (BatchMessagingMessageListenerAdapter<Object, Object>) setup.adapter();
        this.interceptor = own != null ? own : (records, consumer) -> records;
        this.filter = setup.filter();
        this.observesEach = setup.observesRecordsInBatch();
    }

    @Override
    public void surround(List<ConsumerRecord<Object, Object>> records, Inner inner) {
        around.onPreparedThread(interceptor, () -> {
            ConsumerRecords<Object, Object> passed = interceptor.intercept(asPoll(records), around.consumer);
            if (passed == null) {
                return;
            }
            if (observesEach || passed.isEmpty()) {
                passed.forEach(record -> around.observe(record, () -> null));
                filtered(passed, inner);
            } else {
                around.observe(passed.iterator().next(), () -> filtered(passed, inner));
            }
        });
    }

    private @Nullable Throwable filtered(ConsumerRecords<Object, Object> records, Inner inner) {
        List<ConsumerRecord<Object, Object>> all = new ArrayList<>(records.count());
        records.forEach(all::add);
        try {
            List<ConsumerRecord<Object, Object>> kept = filter == null ? all : filter.filterBatch(all);
            Throwable failure = filter != null && kept.isEmpty() && filter.ignoreEmptyBatch() ? null : inner.run(kept);
            report(records, failure);
            return failure;
        } catch (RuntimeException e) {
            report(records, e);
            throw e;
        }
    }

    private void report(ConsumerRecords<Object, Object> records, @Nullable Throwable failure) {
        around.afterwards(() -> {
            if (failure == null) {
                interceptor.success(records, around.consumer);
            } else {
                interceptor.failure(records, around.wrapped(failure), around.consumer);
            }
        });
    }

    @Override
    public void invoke(List<ConsumerRecord<Object, Object>> passed, @Nullable Acknowledgment acknowledgment) {
        if (adapter.wantsPollResult()) {
            adapter.onMessage(asPoll(passed), acknowledgment, around.consumer);
        } else {
            adapter.onMessage(passed, acknowledgment, around.consumer);
        }
    }

    /** Kafka's 3.9 client has no other constructor. */
    @SuppressWarnings({"deprecation", "removal"})
    private static ConsumerRecords<Object, Object> asPoll(List<ConsumerRecord<Object, Object>> records) {
        Map<TopicPartition, List<ConsumerRecord<Object, Object>>> byPartition = new LinkedHashMap<>();
        for (ConsumerRecord<Object, Object> record : records) {
            byPartition
                    .computeIfAbsent(new TopicPartition(record.topic(), record.partition()), key -> new ArrayList<>())
                    .add(record);
        }
        return new ConsumerRecords<>(byPartition);
    }
}
