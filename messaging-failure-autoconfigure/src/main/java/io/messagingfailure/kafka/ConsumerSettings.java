package io.messagingfailure.kafka;

import static java.time.Duration.ofMillis;

import io.messagingfailure.engine.port.StopException;
import io.messagingfailure.engine.runtime.HandlerInfo;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.springframework.kafka.core.ConsumerFactory;

/**
 * What the consumers of one handler are made from.
 *
 * @param config complete, with the group
 * @param applicationFactory lends its listeners and post-processors
 * @param allHandlers those of the application, this one included
 * @param trustKafka whether to start from Kafka's offset when its stamp is from another database
 */
public record ConsumerSettings(
        HandlerInfo handler,
        Map<String, Object> config,
        ConsumerFactory<?, ?> applicationFactory,
        int batchSize,
        long batchBytes,
        boolean trustKafka,
        List<HandlerInfo> allHandlers) {

    /**
     * Two patterns can overlap in ways that show only when a topic appears.
     *
     * @throws StopException if another handler of the group reads the topic too
     */
    void checkSoleReader(String topic) {
        for (HandlerInfo other : allHandlers) {
            if (!other.name().equals(handler.name()) && other.group().equals(handler.group()) && other.reads(topic)) {
                throw new StopException(
                        "The handler '" + other.name() + "' reads " + topic + " in group '" + handler.group()
                                + "' too, so each would get only some of its records. Give each a groupId of its own",
                        false);
            }
        }
    }

    /** One lane's configuration, with ids that no other consumer of the process has. */
    Map<String, Object> laneConfig(int index) {
        Map<String, Object> lane = new HashMap<>(config);
        Object clientId = config.get(ConsumerConfig.CLIENT_ID_CONFIG);
        String suffix = handler.name().replaceAll("[^a-zA-Z0-9._-]", "_") + "-" + index;
        if (clientId != null) {
            lane.put(ConsumerConfig.CLIENT_ID_CONFIG, clientId + "-" + suffix);
        }
        lane.computeIfPresent(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, (name, id) -> id + "-" + suffix);
        return lane;
    }

    /** How long the consumer's thread may wait for one answer from Kafka without risking its membership. */
    Duration requestTimeout() {
        Object interval = config.get(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG);
        return ofMillis(
                interval == null
                        ? 5_000
                        : Math.min(5_000, Long.parseLong(interval.toString().trim()) / 3));
    }

    boolean resetsToEarliest() {
        return "earliest"
                .equalsIgnoreCase(String.valueOf(config.get(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG))
                        .trim());
    }
}
