package io.messagingfailure.internal.kafka;

import static java.time.Duration.ofMillis;
import static java.util.Objects.requireNonNull;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.kafka.claim.ClaimSettings;
import io.messagingfailure.internal.port.StopException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.IsolationLevel;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.util.StringUtils;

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
        List<HandlerInfo> allHandlers,
        IdleLanes idleLanes) {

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
        // Left to itself, the consumer would skip or repeat a log that it finds changed. Claiming applies the setting.
        String reset = ConsumerConfig.AUTO_OFFSET_RESET_CONFIG;
        requireNonNull(ConsumerConfig.configDef().configKeys().get(reset))
                .validator
                .ensureValid(reset, resetName());
        lane.put(reset, "none");
        return lane;
    }

    ClaimSettings claiming() {
        return new ClaimSettings(handler.group(), brokers(), handler.topicPattern(), reset(), trustKafka);
    }

    String brokers() {
        Object brokers = config.get(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG);
        return StringUtils.trimAllWhitespace(
                brokers instanceof Collection<?> several
                        ? StringUtils.collectionToCommaDelimitedString(several)
                        : String.valueOf(brokers));
    }

    IsolationLevel isolationLevel() {
        Object level =
                config.getOrDefault(ConsumerConfig.ISOLATION_LEVEL_CONFIG, ConsumerConfig.DEFAULT_ISOLATION_LEVEL);
        return IsolationLevel.valueOf(level.toString().trim().toUpperCase(Locale.ROOT));
    }

    /** How long the consumer's thread may wait for one answer from Kafka without risking its membership. */
    Duration requestTimeout() {
        return ofMillis(Math.min(5_000, maxPollMillis() / 3));
    }

    /** How long a rebalance may wait for a call. The rest of what the group allows is for the last commit. */
    Duration revocationTimeout() {
        return ofMillis(maxPollMillis() - Math.min(10_000, maxPollMillis() / 10));
    }

    private long maxPollMillis() {
        String name = ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG;
        Object interval = config.getOrDefault(
                name, ConsumerConfig.configDef().defaultValues().get(name));
        return Long.parseLong(String.valueOf(interval).trim());
    }

    ClaimSettings.Reset reset() {
        return switch (resetName().toLowerCase(Locale.ROOT)) {
            case "earliest" -> ClaimSettings.Reset.EARLIEST;
            case "none" -> ClaimSettings.Reset.NONE;
            default -> ClaimSettings.Reset.LATER;
        };
    }

    /** Null unless {@code auto.offset.reset} is {@code by_duration}. */
    @Nullable
    Duration resetDuration() {
        String prefix = "by_duration:";
        return resetName().startsWith(prefix) ? Duration.parse(resetName().substring(prefix.length())) : null;
    }

    private String resetName() {
        return String.valueOf(config.get(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG))
                .trim();
    }
}
