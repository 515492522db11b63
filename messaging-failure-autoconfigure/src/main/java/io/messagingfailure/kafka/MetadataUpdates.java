package io.messagingfailure.kafka;

import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Counts a consumer's metadata updates. It is the key deserializer because the consumer reports them to those. */
final class MetadataUpdates extends ByteArrayDeserializer implements ClusterResourceListener {

    private final AtomicLong count = new AtomicLong();

    @Override
    public void onUpdate(ClusterResource cluster) {
        count.incrementAndGet();
    }

    long count() {
        return count.get();
    }
}
