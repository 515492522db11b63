package io.messagingfailure.internal.relay;

import io.messagingfailure.internal.port.StoreException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Runs a {@link TopicRelay} for each topic that may have rows, so that none waits for another. One thread steps it. */
public final class Relay {

    private static final Log log = LogFactory.getLog(Relay.class);

    private final RelayContext context;
    private final Runnable onNews;
    private final Set<String> woken = ConcurrentHashMap.newKeySet();
    private final Map<String, TopicRelay> topics = new TreeMap<>();

    /** @param onNews is run, on any thread, when a step is due before its time */
    public Relay(RelayContext context, Runnable onNews) {
        this.context = context;
        this.onNews = onNews;
    }

    /** Says that this instance has committed records. Any thread may call it. */
    public void committed(String topic, long records) {
        context.backlog().change(topic, records);
        wake(topic);
    }

    /** Says that the topic may have rows. Any thread may call it. */
    void wake(String topic) {
        if (woken.add(topic)) {
            onNews.run();
        }
    }

    /** Does what is due, and returns the milliseconds until there may be more. */
    public long step() {
        for (String topic : List.copyOf(woken)) {
            woken.remove(topic);
            topics.computeIfAbsent(topic, name -> new TopicRelay(name, context, onNews))
                    .wake();
        }
        long next = TopicRelay.DONE;
        for (Iterator<TopicRelay> each = topics.values().iterator(); each.hasNext(); ) {
            long at = each.next().step();
            next = Math.min(next, at);
            if (at == TopicRelay.DONE) {
                each.remove();
            }
        }
        return Math.max(0, next - context.now());
    }

    /** Whether it is worth going on for a moment before a shutdown. */
    boolean isBusy() {
        return !woken.isEmpty() || topics.values().stream().anyMatch(TopicRelay::isBusy);
    }

    /** Gives its leases back, so that no other instance has to wait for them. */
    void release() {
        try {
            topics.values().forEach(TopicRelay::release);
        } catch (StoreException e) {
            log.debug("The outbox's leases are left to expire", e);
        }
    }
}
