package io.messagingfailure.internal.relay;

import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.StoreException;
import java.time.Duration;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Counts the outbox, and wakes the relay for what other instances have left. An empty outbox costs it one query. */
public final class Survey {

    private static final Log log = LogFactory.getLog(Relay.class);

    private static final long INTERVAL_MILLIS = 2_000;
    private static final long AFTER_FAILURE_MILLIS = 10_000;
    private static final Duration ABANDONED_AFTER = Duration.ofMinutes(10);

    /** It rests this many times as long as a count took. */
    private static final int REST_FACTOR = 10;

    private final RelayContext context;
    private final Relay relay;
    private long lookAroundAt;

    public Survey(RelayContext context, Relay relay) {
        this.context = context;
        this.relay = relay;
    }

    /** Counts, and returns the milliseconds until the next count. */
    public long step() {
        long start = context.now();
        try {
            List<TopicBacklog> topics = context.backlog().recount(context.store());
            topics.stream()
                    .filter(topic -> topic.depth() > topic.setAside())
                    .forEach(topic -> relay.wake(topic.topic()));
            context.listener().counted(topics);
            if (start >= lookAroundAt) {
                lookAroundAt = start + ABANDONED_AFTER.toMillis();
                context.store().abandoned(ABANDONED_AFTER).forEach(Survey::warnOf);
            }
            return Math.min(Math.max(INTERVAL_MILLIS, REST_FACTOR * (context.now() - start)), AFTER_FAILURE_MILLIS);
        } catch (StoreException e) {
            log.warn(e.getMessage());
        } catch (RuntimeException | Error e) {
            log.error("Counting the outbox failed with " + Failures.summaryWithFrames(e));
        }
        return AFTER_FAILURE_MILLIS;
    }

    private static void warnOf(String name) {
        log.warn("Records wait in the outbox '" + name + "', which no application has published for "
                + ABANDONED_AFTER.toMinutes() + " minutes. If that was this application's name, run an instance with"
                + " messaging.outbox.name=" + name + " until they are gone.");
    }
}
