package io.messagingfailure.internal.kafka.publish;

import static java.time.Duration.ofSeconds;

import io.messagingfailure.internal.port.Outbox;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.springframework.core.NestedExceptionUtils;

/**
 * Empties the {@link Outbox} into the dead-letter topics, and removes a copy only once the broker has confirmed it.
 * One thread calls {@link #publishChunk()}, and it is never a lane's.
 */
public final class DeadLetterPublisher implements AutoCloseable {

    private static final Log log = LogFactory.getLog(DeadLetterPublisher.class);
    private static final int CHUNK_ROWS = 500;
    private static final long CHUNK_BYTES = 4 << 20;

    /** How often it looks for copies that are due again, or that another instance left behind. */
    private static final Duration SWEEP = ofSeconds(10);

    /** What remains to be done for one origin in this round. */
    private record Turn(Outbox.Origin origin, Destination destination, long afterId) {}

    private final List<Destination> destinations;
    private final Supplier<Outbox> outbox;
    private final Sender sender;
    private final InstantSource clock;
    private final long sweepMillis;
    private final AtomicBoolean news = new AtomicBoolean();
    private final Deque<Turn> turns = new ArrayDeque<>();
    private final Map<String, Long> unreachableUntil = new HashMap<>();
    private long sweepAt;

    /** @param producerConfig that of the application's own producers */
    public DeadLetterPublisher(
            List<Destination> destinations,
            Supplier<Outbox> outbox,
            Map<String, Object> producerConfig,
            InstantSource clock) {
        this.destinations = destinations;
        this.outbox = outbox;
        this.sender = new Sender(producerConfig);
        this.clock = clock;
        this.sweepMillis = destinations.stream()
                .mapToLong(destination -> destination.retryDelay().toMillis())
                .reduce(SWEEP.toMillis(), Math::min);
    }

    /** Says that a copy has committed. Any thread may call it. */
    public void wake() {
        news.set(true);
    }

    /** Publishes some copies if there may be any, and returns whether there is more to do at once. */
    public boolean publishChunk() {
        if (turns.isEmpty() && (clock.millis() >= sweepAt || (allReachable() && news.getAndSet(false)))) {
            sweepAt = clock.millis() + sweepMillis;
            for (Outbox.Origin origin : outbox.get().due()) {
                destinations.stream()
                        .filter(destination -> destination.takes(origin))
                        .findFirst()
                        .ifPresent(destination -> turns.add(new Turn(origin, destination, 0)));
            }
        }
        Turn turn = turns.poll();
        if (turn != null
                && clock.millis()
                        >= unreachableUntil.getOrDefault(turn.destination().topic(), 0L)) {
            try {
                publish(turn);
            } catch (KafkaException e) {
                sender.reset();
                unreachable(turn.destination(), e);
            }
        }
        return !turns.isEmpty();
    }

    /** While a topic is away the outbox grows, and looking through it for every new dead letter would cost too much. */
    private boolean allReachable() {
        return unreachableUntil.values().stream().allMatch(until -> clock.millis() >= until);
    }

    private void publish(Turn turn) {
        Destination destination = turn.destination();
        sender.find(destination.topic());
        List<Outbox.Copy> copies =
                outbox.get().take(turn.origin(), turn.afterId(), CHUNK_ROWS, CHUNK_BYTES, Sender.LONGEST_SEND);
        if (copies.isEmpty()) {
            return;
        }
        Map<Outbox.Copy, Throwable> failures = sender.send(copies, destination.topic());
        outbox.get().remove(ids(copies.stream().filter(copy -> !failures.containsKey(copy))));
        outbox.get().postpone(ids(failures.keySet().stream()), destination.retryDelay());
        if (!failures.isEmpty()) {
            sender.reset();
            report(destination, failures);
        }
        turns.add(new Turn(
                turn.origin(), destination, copies.get(copies.size() - 1).id()));
    }

    private static List<Long> ids(Stream<Outbox.Copy> copies) {
        return copies.map(Outbox.Copy::id).toList();
    }

    private void report(Destination destination, Map<Outbox.Copy, Throwable> failures) {
        Optional<Throwable> outage = failures.values().stream()
                .filter(RetriableException.class::isInstance)
                .findFirst();
        if (outage.isPresent()) {
            unreachable(destination, outage.get());
            return;
        }
        Map.Entry<Outbox.Copy, Throwable> first = failures.entrySet().iterator().next();
        log.error(problem(destination, first.getValue()) + " Kafka refused "
                + first.getKey().deadLetter().envelope()
                + (failures.size() > 1 ? " and " + (failures.size() - 1) + " more." : ".")
                + (first.getValue() instanceof RecordTooLargeException
                        ? " Raise the topic's max.message.bytes and the producer's max.request.size."
                        : ""));
    }

    private void unreachable(Destination destination, Throwable cause) {
        unreachableUntil.put(
                destination.topic(), clock.millis() + destination.retryDelay().toMillis());
        log.error(problem(destination, cause) + " Check that the topic exists and that its brokers can be reached.");
    }

    private static String problem(Destination destination, Throwable cause) {
        log.debug("Publishing to " + destination.topic() + " failed", cause);
        return "Handler '" + destination.handler().name() + "' cannot publish dead letters to the topic "
                + destination.topic() + " ("
                + NestedExceptionUtils.getMostSpecificCause(cause).getClass().getName()
                + "). They stay in the outbox and are tried again in " + destination.retryDelay() + ".";
    }

    @Override
    public void close() {
        sender.close();
    }
}
