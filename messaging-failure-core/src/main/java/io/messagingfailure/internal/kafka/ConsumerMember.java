package io.messagingfailure.internal.kafka;

import static java.time.Duration.ofMillis;

import io.messagingfailure.internal.kafka.claim.Assignment;
import io.messagingfailure.internal.kafka.claim.Buffer;
import io.messagingfailure.internal.kafka.claim.GroupMember;
import io.messagingfailure.internal.port.Partition;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Lets the lane's thread use the consumer, which only its own thread may touch. Claiming runs on the lane so that a
 * slow database never costs group membership.
 */
final class ConsumerMember implements GroupMember {

    /** A claim is several requests, so the consumer waits this long for the next before it polls. */
    private static final long LINGER_MILLIS = 30;

    private static final long SERVE_NANOS = ofMillis(200).toNanos();
    private static final long PICK_UP_SECONDS = 10;

    private record Request<T>(
            Collection<Assignment> assignments, Function<Consumer<?, ?>, T> action, CompletableFuture<T> result) {

        void run(Consumer<?, ?> consumer) {
            try {
                if (assignments.stream().anyMatch(Assignment::hasEnded)) {
                    throw new IllegalStateException("the group has rebalanced");
                }
                result.complete(action.apply(consumer));
            } catch (RuntimeException e) {
                result.completeExceptionally(e);
            }
        }
    }

    private final BlockingQueue<Request<?>> requests = new LinkedBlockingQueue<>();
    private volatile boolean closed;
    private final Buffer buffer;
    private final Topics topics;
    private final Duration timeout;
    private final ConsumerSettings settings;
    private final Inspection inspection;
    private final Obstacles obstacles;
    private volatile @Nullable CompletableFuture<?> awaited;

    ConsumerMember(
            Buffer buffer,
            Topics topics,
            ConsumerSettings settings,
            MetadataUpdates updates,
            Obstacles obstacles,
            InstantSource clock) {
        this.obstacles = obstacles;
        this.buffer = buffer;
        this.topics = topics;
        this.timeout = settings.requestTimeout();
        this.settings = settings;
        this.inspection = new Inspection(this, settings, topics, updates, clock);
    }

    static TopicPartition kafka(Partition partition) {
        return new TopicPartition(partition.topic(), partition.number());
    }

    static Partition own(TopicPartition partition) {
        return new Partition(partition.topic(), partition.partition());
    }

    static void seek(Consumer<?, ?> consumer, Partition partition, Place place) {
        consumer.seek(kafka(partition), new OffsetAndMetadata(place.offset(), Optional.ofNullable(place.epoch()), ""));
    }

    boolean hasRequests() {
        return !requests.isEmpty();
    }

    /** Runs on the consumer's thread. */
    void serve(Consumer<?, ?> consumer) throws InterruptedException {
        long start = System.nanoTime();
        Request<?> request = requests.poll();
        while (request != null) {
            request.run(consumer);
            request = System.nanoTime() - start < SERVE_NANOS
                    ? requests.poll(LINGER_MILLIS, TimeUnit.MILLISECONDS)
                    : null;
        }
    }

    /** Runs on the consumer's thread, in a rebalance: a lane that waits for an answer could not let go. */
    void refuse() {
        for (Request<?> request = requests.poll(); request != null; request = requests.poll()) {
            request.result().completeExceptionally(new IllegalStateException("the group is rebalancing"));
        }
    }

    /** Fails the request that the lane waits for, and all later ones. */
    void close() {
        closed = true;
        CompletableFuture<?> current = awaited;
        if (current != null) {
            current.cancel(false);
        }
    }

    @Override
    public @Nullable String obstacle() {
        return obstacles.current();
    }

    @Override
    public List<Partition> subscribed() {
        return await(topics.partitions(settings.handler())).stream()
                .map(ConsumerMember::own)
                .toList();
    }

    @Override
    public Map<Assignment, Facts> inspect(List<Assignment> assignments) {
        return inspection.of(assignments);
    }

    @Override
    public void commit(Map<Assignment, Offset> offsets) {
        Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>();
        offsets.forEach((assignment, offset) ->
                commits.put(kafka(assignment.partition()), new OffsetAndMetadata(offset.offset(), offset.metadata())));
        ask(offsets.keySet(), consumer -> {
            consumer.commitSync(commits, timeout);
            return true;
        });
    }

    @Override
    public void seek(Map<Assignment, Place> places, Runnable afterSeeking) {
        ask(places.keySet(), consumer -> {
            places.forEach((assignment, place) -> seek(consumer, assignment.partition(), place));
            afterSeeking.run();
            return true;
        });
    }

    <T> T ask(Collection<Assignment> assignments, Function<Consumer<?, ?>, T> action) {
        Request<T> request = new Request<>(assignments, action, new CompletableFuture<>());
        requests.add(request);
        buffer.nudge();
        // A lane that waits here cannot report anything. A request that has begun is left to finish.
        CompletableFuture.delayedExecutor(PICK_UP_SECONDS, TimeUnit.SECONDS, Runnable::run)
                .execute(() -> {
                    if (requests.remove(request)) {
                        request.result()
                                .completeExceptionally(new IllegalStateException("the consumer does not answer"));
                    }
                });
        return await(request.result());
    }

    <T> T await(CompletableFuture<T> result) {
        awaited = result;
        if (closed) {
            result.cancel(false);
        }
        try {
            return result.join();
        } catch (CancellationException e) {
            throw new UnavailableException("the consumer is stopping", e);
        } catch (CompletionException e) {
            throw new UnavailableException(String.valueOf(e.getCause()), e.getCause());
        }
    }
}
