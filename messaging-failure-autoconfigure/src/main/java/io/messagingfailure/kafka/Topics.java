package io.messagingfailure.kafka;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** What only an admin client can tell about a handler's topics. The client is created when it is first needed. */
public final class Topics implements AutoCloseable {

    private static final int TIMEOUT_MILLIS = 5_000;

    private final Map<String, Object> config;
    private @Nullable Admin admin;

    /** Takes brokers and security from a consumer's configuration. */
    public Topics(Map<String, Object> consumerConfig) {
        config = new HashMap<>(consumerConfig);
        config.keySet()
                .removeIf(name -> ConsumerConfig.configNames().contains(name)
                        && !AdminClientConfig.configNames().contains(name));
        config.remove(AdminClientConfig.CLIENT_ID_CONFIG);
        config.remove(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG);
    }

    /** The topic's id, which is empty if the broker has none. */
    CompletableFuture<Optional<String>> id(String topic) {
        return requireNonNull(
                        admin().describeTopics(List.of(topic), new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
                                .topicNameValues()
                                .get(topic))
                .toCompletionStage()
                .toCompletableFuture()
                .thenApply(description -> Optional.ofNullable(description.topicId())
                        .filter(id -> !Uuid.ZERO_UUID.equals(id))
                        .map(Uuid::toString));
    }

    private synchronized Admin admin() {
        if (admin == null) {
            admin = Admin.create(config);
        }
        return admin;
    }

    /** Closes the client. A later call creates another. */
    @Override
    public synchronized void close() {
        if (admin != null) {
            admin.close(Duration.ZERO);
            admin = null;
        }
    }
}
