package io.messagingfailure.faults;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A consumer that causes two orderly rebalances, and commits nothing. */
record Bystander(String bootstrapServers, String topicAndGroup, String protocol) {

    /** Joins the group, and leaves as soon as the others have given it a partition. */
    void visit() {
        Map<String, Object> config = new HashMap<>(Map.of(
                "bootstrap.servers", bootstrapServers,
                "group.id", topicAndGroup,
                "group.protocol", protocol,
                "enable.auto.commit", false,
                "reconnect.backoff.max.ms", 200));
        if (protocol.equals("classic")) {
            config.put("session.timeout.ms", (int) Servers.SESSION.toMillis());
            config.put("heartbeat.interval.ms", 200);
        }
        var consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        try {
            consumer.subscribe(List.of(topicAndGroup));
            Progress.await("the instances to hand a partition over", ofMillis(1), () -> {
                consumer.poll(ofMillis(50));
                return !consumer.assignment().isEmpty();
            });
        } finally {
            consumer.close(CloseOptions.timeout(ofSeconds(2)));
        }
    }
}
