package io.messagingfailure.internal.kafka;

import java.nio.ByteBuffer;
import java.time.InstantSource;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/** Follows a consumer's metadata updates. It is the key deserializer because the consumer reports them to those. */
final class MetadataUpdates implements Deserializer<byte[]>, ClusterResourceListener {

    private final Deserializer<byte[]> keys;

    private final InstantSource clock;
    private long count;
    private @Nullable String cluster;
    private long onClusterSince;

    MetadataUpdates(Deserializer<byte[]> keys, InstantSource clock) {
        this.keys = keys;
        this.clock = clock;
        this.onClusterSince = clock.millis();
    }

    @Override
    public byte[] deserialize(String topic, byte[] data) {
        return keys.deserialize(topic, data);
    }

    @Override
    public byte[] deserialize(String topic, Headers headers, ByteBuffer data) {
        return keys.deserialize(topic, headers, data);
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
