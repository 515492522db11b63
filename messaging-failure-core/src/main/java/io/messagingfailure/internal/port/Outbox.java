package io.messagingfailure.internal.port;

import io.messagingfailure.deadletter.DeadLetter;
import java.time.Duration;
import java.util.List;

/**
 * Copies of dead letters that have yet to reach a dead-letter topic. A copy commits with its dead letter, and no replay
 * or discard touches it. Instances share the outbox. Every method may throw {@link StoreException}.
 */
public interface Outbox {

    /** The consumer group and the topic that dead letters came from. */
    record Origin(String group, String topic) {}

    /** A copy. Its id rises in the order of writing, and is not that of the dead letter. */
    record Copy(long id, DeadLetter deadLetter) {}

    /** The origins that have a copy that is due. */
    List<Origin> due();

    /**
     * Takes due copies above {@code afterId} in id order, up to either limit but at least one if there is any. They are
     * due again after {@code time}, unless they are removed first.
     */
    List<Copy> take(Origin origin, long afterId, int maxRows, long maxBytes, Duration time);

    void remove(List<Long> ids);

    void postpone(List<Long> ids, Duration delay);
}
