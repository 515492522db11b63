package io.messagingfailure.internal.kafka;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.kafka.Obstacles.Finding;
import io.messagingfailure.internal.kafka.claim.Buffer;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.LogId;
import io.messagingfailure.internal.port.Partition;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Asks Kafka every few seconds whether there is a reason why nothing arrives, since a consumer that cannot read mostly
 * returns empty polls. It runs on the consumer's thread, and does not wait for the answers.
 */
final class ReadCheck {

    private static final long INTERVAL_MILLIS = 5_000;

    private final ConsumerSettings settings;
    private final HandlerInfo handler;
    private final Buffer buffer;
    private final Topics topics;
    private final MetadataUpdates updates;
    private final Obstacles obstacles;
    private final InstantSource clock;
    private CompletableFuture<?> running = completedFuture(true);
    private long startedAt;
    private Map<Partition, Long> reached = Map.of();

    ReadCheck(
            ConsumerSettings settings,
            Buffer buffer,
            Topics topics,
            MetadataUpdates updates,
            Obstacles obstacles,
            InstantSource clock) {
        this.settings = settings;
        this.handler = settings.handler();
        this.buffer = buffer;
        this.topics = topics;
        this.updates = updates;
        this.obstacles = obstacles;
        this.clock = clock;
    }

    void runIfDue(Consumer<?, ?> consumer) {
        long now = clock.millis();
        if (Math.abs(now - startedAt) < INTERVAL_MILLIS || !running.isDone()) {
            return;
        }
        startedAt = now;
        settings.idleLanes().check(topics);
        List<CompletableFuture<Optional<Finding>>> answers = new ArrayList<>();
        Set<String> names = topicNames(consumer);
        names.forEach(topic -> answers.add(checkTopic(topic)));
        if (names.isEmpty()) {
            answers.add(checkPattern());
        }
        answers.addAll(checkIdlePartitions());
        running = CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> obstacles.checked(
                        answers.stream()
                                .flatMap(answer -> answer.join().stream())
                                .findFirst()
                                .orElse(null),
                        now));
    }

    private Set<String> topicNames(Consumer<?, ?> consumer) {
        Set<String> names = new TreeSet<>(handler.topics());
        buffer.assignments().forEach(each -> names.add(each.partition().topic()));
        if (names.isEmpty()) {
            // One of the pattern's topics shows whether Kafka answers.
            consumer.subscription().stream().findAny().ifPresent(names::add);
        }
        return names;
    }

    /** This also notices a new log that ends at the old offset, and so delivers nothing. */
    private CompletableFuture<Optional<Finding>> checkTopic(String topic) {
        return topics.describe(topic).handle((found, failure) -> {
            if (failure == null) {
                buffer.topicIs(topic, new LogId(updates.cluster(), found.id()));
                return Optional.empty();
            }
            if (!isA(UnknownTopicOrPartitionException.class, failure)) {
                return Optional.of(unanswered("the topic " + topic, failure));
            }
            return handler.topicPattern() != null
                    ? Optional.empty()
                    : Optional.of(new Finding("The topic " + topic + " does not exist", Obstacles.REFUSAL));
        });
    }

    private CompletableFuture<Optional<Finding>> checkPattern() {
        return topics.names(handler).handle((names, failure) -> {
            if (failure != null) {
                return Optional.of(unanswered("the list of topics", failure));
            }
            return names.isEmpty()
                    ? Optional.of(new Finding(
                            "No topic that it has rights on matches " + handler.topicPattern(), Obstacles.REFUSAL))
                    : Optional.empty();
        });
    }

    /** Asks the leader of each partition that has not moved since the last check where its log ends. */
    private List<CompletableFuture<Optional<Finding>>> checkIdlePartitions() {
        Map<Partition, Long> before = reached;
        reached = buffer.reachedOffsets();
        Map<TopicPartition, Long> idle = new HashMap<>();
        reached.forEach((partition, offset) -> {
            if (offset.equals(before.get(partition))) {
                idle.put(ConsumerMember.kafka(partition), offset);
            }
        });
        if (idle.isEmpty()) {
            return List.of();
        }
        // Otherwise a partition with records may only be waiting for its turn.
        boolean fetchesNothing = idle.size() == reached.size() && !buffer.isFull();
        List<CompletableFuture<Optional<Finding>>> answers = new ArrayList<>();
        topics.readableEnds(idle.keySet(), settings.isolationLevel())
                .forEach((partition, answer) -> answers.add(answer.handle((end, failure) -> {
                    if (failure != null) {
                        return silence("The partition " + partition + " has no leader that answers: "
                                + Obstacles.describe(failure));
                    }
                    return fetchesNothing && end > idle.getOrDefault(partition, end)
                            ? silence(
                                    "Its Kafka consumer fetches nothing, although " + partition + " has unread records")
                            : Optional.empty();
                })));
        return answers;
    }

    private static Optional<Finding> silence(String text) {
        return Optional.of(new Finding(text, Obstacles.SILENCE));
    }

    private Finding unanswered(String subject, Throwable failure) {
        return isA(RetriableException.class, failure)
                ? new Finding(
                        "No broker answers at " + settings.brokers()
                                + ". If Kafka is up, check that address and security.protocol",
                        Obstacles.SILENCE)
                : new Finding(
                        "Asking Kafka for " + subject + " fails with " + Obstacles.describe(failure),
                        Obstacles.REFUSAL);
    }

    private static boolean isA(Class<? extends Throwable> type, Throwable failure) {
        return Failures.chain(failure).stream().anyMatch(type::isInstance);
    }
}
