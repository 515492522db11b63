package io.messagingfailure.internal.metrics;

import io.messagingfailure.internal.relay.RelayListener;
import io.messagingfailure.internal.relay.SendError;
import io.messagingfailure.internal.relay.TopicBacklog;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** The meters of the outbox. The gauges give the relay's last count, or NaN without a recent one. */
public final class OutboxMeters implements RelayListener {

    private static final Duration STALE_AFTER = Duration.ofMinutes(1);

    private record Count(Instant at, Map<String, TopicBacklog> topics) {}

    private final MeterRegistry registry;
    private final InstantSource clock;
    private final Set<String> topics = ConcurrentHashMap.newKeySet();
    private final MultiGauge errors;
    private volatile Count last = new Count(Instant.EPOCH, Map.of());

    public OutboxMeters(MeterRegistry registry, InstantSource clock) {
        this.registry = registry;
        this.clock = clock;
        this.errors = MultiGauge.builder("messaging.outbox.last.error")
                .description("1 for the last error of a topic whose records still wait")
                .register(registry);
    }

    @Override
    public void published(String topic, int records) {
        addGauges(topic);
        registry.counter("messaging.outbox.published", "topic", topic).increment(records);
    }

    @Override
    public void failed(String topic, SendError error) {
        registry.counter("messaging.outbox.errors", "topic", topic, "exception", error.type())
                .increment();
    }

    @Override
    public void counted(List<TopicBacklog> counted) {
        last = new Count(
                clock.instant(), counted.stream().collect(Collectors.toMap(TopicBacklog::topic, topic -> topic)));
        List<MultiGauge.Row<?>> rows = new ArrayList<>();
        for (TopicBacklog topic : counted) {
            addGauges(topic.topic());
            SendError error = topic.lastError();
            if (error != null) {
                rows.add(MultiGauge.Row.of(Tags.of("topic", topic.topic(), "exception", error.type()), 1));
            }
        }
        errors.register(rows);
    }

    private void addGauges(String topic) {
        if (topics.add(topic)) {
            gauge("messaging.outbox.depth", topic, backlog -> (double) backlog.depth())
                    .description("Records that have yet to reach Kafka")
                    .register(registry);
            gauge("messaging.outbox.refused", topic, backlog -> (double) backlog.refused())
                    .description("Records that Kafka has refused for good")
                    .register(registry);
            gauge(
                            "messaging.outbox.age",
                            topic,
                            backlog -> Math.max(
                                            0, clock.millis() - backlog.oldest().toEpochMilli())
                                    / 1_000.0)
                    .description("How long the oldest record has waited")
                    .baseUnit("seconds")
                    .register(registry);
        }
    }

    private Gauge.Builder<?> gauge(String name, String topic, ToDoubleFunction<TopicBacklog> value) {
        return Gauge.builder(name, () -> read(topic, value)).tag("topic", topic);
    }

    private double read(String topic, ToDoubleFunction<TopicBacklog> value) {
        Count count = last;
        if (Duration.between(count.at(), clock.instant()).abs().compareTo(STALE_AFTER) >= 0) {
            return Double.NaN;
        }
        TopicBacklog backlog = count.topics().get(topic);
        return backlog == null ? 0 : value.applyAsDouble(backlog);
    }
}
