package io.messagingfailure.internal.relay;

import io.messagingfailure.internal.port.OutboxUnavailableException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * How many records wait for each topic, without asking the database: the last count, and what this instance has added
 * and removed since. It is safe for many threads.
 */
public final class Backlog {

    private final long limit;
    private final Map<String, Long> estimates = new ConcurrentHashMap<>();
    private volatile Map<String, TopicBacklog> counted = Map.of();

    public Backlog(long limit) {
        this.limit = limit;
    }

    /** Throws {@link OutboxUnavailableException} if the topic's backlog is full. */
    public void requireRoom(String topic) {
        if (estimates.getOrDefault(topic, 0L) < limit) {
            return;
        }
        TopicBacklog last = counted.get(topic);
        SendError error = last == null ? null : last.lastError();
        throw new OutboxUnavailableException(
                "The outbox is full: " + limit + " records or more wait for the topic " + topic
                        + " (messaging.outbox.max-pending). "
                        + (error == null
                                ? "Kafka has not confirmed them yet."
                                : "The last error was " + error.type() + ".")
                        + (last == null || last.refused() == 0 ? "" : " Kafka refused " + last.refused() + " of them."),
                null);
    }

    /** The last count. */
    public Collection<TopicBacklog> topics() {
        return counted.values();
    }

    void change(String topic, long records) {
        if (records != 0) {
            estimates.merge(topic, records, (before, more) -> before + more == 0 ? null : before + more);
        }
    }

    /** Another instance may have published what this one has added, so much growth is a reason to count early. */
    boolean needsCount(String topic) {
        TopicBacklog last = counted.get(topic);
        return estimates.getOrDefault(topic, 0L) - (last == null ? 0 : last.depth()) > limit / 4;
    }

    /** One thread at a time calls it. */
    List<TopicBacklog> recount(OutboxStore store) {
        Map<String, Long> corrections = new HashMap<>();
        estimates.forEach((topic, estimate) -> corrections.put(topic, -estimate));
        List<TopicBacklog> topics = store.count();
        topics.forEach(topic -> corrections.merge(topic.topic(), topic.depth(), Long::sum));
        counted = topics.stream().collect(Collectors.toMap(TopicBacklog::topic, topic -> topic));
        corrections.forEach(this::change);
        return topics;
    }
}
