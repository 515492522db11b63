package io.messagingfailure.internal.kafka.handler;

import jakarta.validation.valueextraction.ExtractedValue;
import jakarta.validation.valueextraction.ValueExtractor;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Lets every validator look inside a {@code ConsumerRecord}. Without them, {@code ConsumerRecord<K, @Valid V>} would
 * fail each call of a {@code @Validated} class. Validators find them as services.
 */
public final class RecordExtractors {

    private RecordExtractors() {}

    /** Gives the key. */
    public static final class Key implements ValueExtractor<ConsumerRecord<@ExtractedValue ?, ?>> {
        @Override
        public void extractValues(ConsumerRecord<?, ?> record, ValueReceiver receiver) {
            receiver.value("<record key>", record.key());
        }
    }

    /** Gives the value. */
    public static final class Value implements ValueExtractor<ConsumerRecord<?, @ExtractedValue ?>> {
        @Override
        public void extractValues(ConsumerRecord<?, ?> record, ValueReceiver receiver) {
            receiver.value("<record value>", record.value());
        }
    }
}
