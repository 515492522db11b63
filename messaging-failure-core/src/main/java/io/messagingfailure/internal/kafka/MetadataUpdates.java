package io.messagingfailure.internal.kafka;

import java.time.InstantSource;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** Follows a consumer's metadata updates. It is the key deserializer because the consumer reports them to those. */
final class MetadataUpdates extends ByteArrayDeserializer implements ClusterResourceListener {

    private final InstantSource clock;
    private long count;
    private @Nullable String cluster;
    private long onClusterSince;

    MetadataUpdates(InstantSource clock) {
        this.clock = clock;
        this.onClusterSince = clock.millis();
    }

    @Override
    public synchronized void onUpdate(ClusterResource update) {
        count++;
        if (update.clusterId() != null) {
            if (cluster != null && !cluster.equals(update.clusterId())) {
                onClusterSince = clock.millis();
            }
            cluster = update.clusterId();
        }
    }

    synchronized long count() {
        return count;
    }

    /** The id of the cluster that the consumer reaches, if that has given one. */
    synchronized @Nullable String cluster() {
        return cluster;
    }

    /** When the consumer was made, or last found itself on another cluster, in epoch milliseconds. */
    synchronized long onClusterSince() {
        return onClusterSince;
    }
}
