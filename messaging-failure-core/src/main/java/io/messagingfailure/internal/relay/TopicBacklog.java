package io.messagingfailure.internal.relay;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What waits in the outbox for one topic, over all instances.
 *
 * @param depth all of its records, the refused ones included
 * @param oldest when the oldest of them was sent
 * @param lastError the last failure to publish to the topic, unless that was before the oldest record
 */
public record TopicBacklog(
        String topic,
        long depth,
        long refused,
        Instant oldest,
        @Nullable SendError lastError) {}
