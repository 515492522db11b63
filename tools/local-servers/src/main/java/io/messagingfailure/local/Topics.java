package io.messagingfailure.local;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;

/** Creates and deletes a cluster's topics, and waits until clients see the change. */
record Topics(String bootstrapServers) {

    private static final Duration PATIENCE = Duration.ofSeconds(60);

    void create(String name, int partitions, Map<String, String> configs) {
        NewTopic topic = new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(configs);
        await("create topic " + name, admin -> {
            try {
                admin.createTopics(List.of(topic)).all().get();
            } catch (ExecutionException e) {
                if (!(e.getCause() instanceof TopicExistsException)) {
                    throw e;
                }
            }
            Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
            admin.describeTopics(List.of(name))
                    .allTopicNames()
                    .get()
                    .values()
                    .forEach(description -> description
                            .partitions()
                            .forEach(
                                    each -> ends.put(new TopicPartition(name, each.partition()), OffsetSpec.latest())));
            return admin.listOffsets(ends).all().get().size() == ends.size();
        });
    }

    void delete(String name) {
        await("delete topic " + name, admin -> {
            boolean gone = !admin.listTopics().names().get().contains(name);
            if (!gone) {
                admin.deleteTopics(List.of(name)).all().get();
            }
            return gone;
        });
    }

    private void await(String goal, Step step) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", bootstrapServers, "retry.backoff.ms", 10))) {
            while (!done(step, admin)) {
                if (System.nanoTime() - deadline > 0) {
                    throw new IllegalStateException("Could not " + goal + " within " + PATIENCE);
                }
                Thread.sleep(10);
            }
        } catch (ExecutionException e) {
            throw new IllegalStateException("Could not " + goal + ": " + e.getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting to " + goal, e);
        }
    }

    private static boolean done(Step step, Admin admin) throws ExecutionException, InterruptedException {
        try {
            return step.done(admin);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RetriableException) {
                return false;
            }
            throw e;
        }
    }

    private interface Step {
        boolean done(Admin admin) throws ExecutionException, InterruptedException;
    }
}
