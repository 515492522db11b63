package io.messagingfailure.internal.port;

import org.jspecify.annotations.Nullable;

/**
 * Which log a topic's name stands for. Offsets of different logs have nothing to do with each other.
 *
 * @param cluster Kafka's id of the cluster; null if it is not known
 * @param topic Kafka's id of the topic; null if the broker gives none
 */
public record LogId(@Nullable String cluster, @Nullable String topic) {

    /** Whether an id that both have differs. */
    public boolean differsFrom(LogId other) {
        return differ(cluster, other.cluster) || differ(topic, other.topic);
    }

    private static boolean differ(@Nullable String one, @Nullable String other) {
        return one != null && other != null && !one.equals(other);
    }
}
