package io.messagingfailure.internal.relay;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What waits in the outbox for one topic, over all instances.
 *
 * @param depth all of its records, the refused ones included
 * @param refused those that Kafka has refused, also while one is being tried again with no operator's doing
 * @param setAside those of the refused that the relay passes over
 * @param oldest when the oldest of them was sent
 * @param lastError the last failure to publish to the topic, unless that was before the oldest record
 */
public record TopicBacklog(
        String topic,
        long depth,
        long refused,
        long setAside,
        Instant oldest,
        @Nullable SendError lastError) {}
