package io.messagingfailure.kafka;

import static java.time.Duration.ofSeconds;

import io.messagingfailure.engine.Failures;
import io.messagingfailure.kafka.claim.Buffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Notices what Kafka's consumer passes over in silence: a topic that is created again, and records that are deleted
 * before they are read. It runs on the consumer's thread.
 */
final class LogWatch {

    private static final Log log = LogFactory.getLog(LogWatch.class);
    private static final long ID_CHECK_NANOS = ofSeconds(5).toNanos();

    private record KnownId(Optional<String> id, long asOfUpdate) {}

    private final String group;
    private final Buffer buffer;
    private final Topics topics;
    private final MetadataUpdates updates;
    private final Duration timeout;
    private final Map<String, KnownId> ids = new HashMap<>();
    private long idsCheckedAt = System.nanoTime();

    LogWatch(ConsumerSettings settings, Buffer buffer, Topics topics, MetadataUpdates updates) {
        this.group = settings.handler().group();
        this.buffer = buffer;
        this.topics = topics;
        this.updates = updates;
        this.timeout = settings.requestTimeout();
    }

    /**
     * Ends the claims that were made on an earlier topic of this name, before polled records reach the lane. A new log
     * can outgrow the old offset unnoticed, and its records from there on would run twice. The consumer fetches by
     * topic id, so it takes a metadata update to reach a new log, and only then is there a need to ask.
     *
     * @return false if Kafka did not say which topic it is
     */
    boolean confirm(String topic) {
        long update = updates.count();
        KnownId known = ids.get(topic);
        try {
            if (known == null || known.asOfUpdate() != update) {
                known = new KnownId(topics.id(topic).get(timeout.toMillis(), TimeUnit.MILLISECONDS), update);
                ids.put(topic, known);
            }
            known.id().ifPresent(id -> buffer.topicHasId(topic, id));
            return true;
        } catch (ExecutionException | TimeoutException e) {
            log.warn("Group '" + group + "' cannot confirm the id of " + topic + ", and reads its records again: "
                    + Failures.summary(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return false;
    }

    /** Starts the checks that are due, and does not wait for them. */
    void check(long now) {
        buffer.takeGaps().forEach(this::explain);
        if (now - idsCheckedAt >= ID_CHECK_NANOS) {
            idsCheckedAt = now;
            Set<String> assigned = buffer.assignments().stream()
                    .map(assignment -> assignment.partition().topic())
                    .collect(Collectors.toSet());
            ids.keySet().retainAll(assigned);
            assigned.forEach(this::checkId);
        }
    }

    /** For a new log that ends at the old offset, and so delivers nothing. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void checkId(String topic) {
        topics.id(topic).thenAccept(id -> id.ifPresent(known -> buffer.topicHasId(topic, known)));
    }

    /** Transaction markers and compaction leave gaps too, but not across the start of the log. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void explain(Buffer.Gap gap) {
        topics.logStart(ConsumerMember.kafka(gap.partition())).thenAccept(start -> {
            if (gap.from() < start && start <= gap.to()) {
                log.error("Group '" + group + "' was at offset " + gap.from() + " of " + gap.partition()
                        + ", but the log now starts at " + start
                        + ". Kafka deleted the records between before they were read, and reading went on at "
                        + gap.to());
            }
        });
    }
}
