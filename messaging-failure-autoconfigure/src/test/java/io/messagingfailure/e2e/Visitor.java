package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.support.TestKafka;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A member of a scenario's group that takes partitions and neither handles nor commits anything. */
final class Visitor implements AutoCloseable {

    private final KafkaConsumer<byte[], byte[]> consumer;

    private Visitor(Scenario scenario, String... properties) {
        Map<String, Object> config = new HashMap<>(Map.of(
                "bootstrap.servers",
                TestKafka.bootstrapServers(),
                "group.id",
                scenario.group,
                "client.id",
                "0-visitor-" + scenario.group,
                "fetch.max.wait.ms",
                50,
                "enable.auto.commit",
                false));
        Stream.of(properties).map(property -> property.split("=", 2)).forEach(pair -> config.put(pair[0], pair[1]));
        if (!config.containsKey("group.protocol")) {
            config.put("heartbeat.interval.ms", 200);
        }
        consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        consumer.subscribe(List.of(scenario.topic));
    }

    /** Joins, and waits until it has a partition. The range assignor prefers it to every instance. */
    static Visitor join(Scenario scenario, String... properties) {
        Visitor visitor = new Visitor(scenario, properties);
        eventually(() -> {
            visitor.consumer.poll(ofMillis(50));
            assertThat(visitor.consumer.assignment())
                    .as("the visitor's partitions")
                    .isNotEmpty();
        });
        return visitor;
    }

    @Override
    public void close() {
        consumer.close();
    }
}
