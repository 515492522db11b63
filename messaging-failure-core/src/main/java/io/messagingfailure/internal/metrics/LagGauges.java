package io.messagingfailure.internal.metrics;

import static java.time.Duration.ofSeconds;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.operations.Lag;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.runtime.Chore;
import io.messagingfailure.internal.runtime.HandlerObserver;
import io.messagingfailure.internal.runtime.HandlerRunner;
import io.messagingfailure.internal.runtime.HandlerRunners;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The gauges of how far a handler is behind, and of whether it can read. Those that ask Kafka have a thread of their own. */
public final class LagGauges implements HandlerObserver, Chore {

    private final MeterRegistry registry;
    private final HandlerRunners runners;
    private final Sample<Lag> sample;

    public LagGauges(
            MeterRegistry registry, HandlerRunners runners, Supplier<Map<String, Lag>> lags, InstantSource clock) {
        this.registry = registry;
        this.runners = runners;
        this.sample = new Sample<>("lag gauges", lags, clock);
    }

    @Override
    public LaneListener listenerFor(HandlerInfo handler) {
        sample.gauge("messaging.lag", handler, (lag, at) -> (double) lag.messages())
                .description("Messages in the inbox, and offsets that are still only in Kafka")
                .register(registry);
        sample.gauge("messaging.lag.age", handler, (lag, at) -> seconds(lag.age()))
                .description("The age of the oldest message that has no fate yet")
                .baseUnit("seconds")
                .register(registry);
        Gauge.builder(
                        "messaging.read.blocked",
                        () -> runners.find(handler.name())
                                        .filter(HandlerRunner::cannotRead)
                                        .isPresent()
                                ? 1
                                : 0)
                .description("1 while the handler cannot read from Kafka in this instance")
                .tag("handler", handler.name())
                .register(registry);
        return new LaneListener() {};
    }

    private static double seconds(@Nullable Duration age) {
        return age == null ? Double.NaN : age.toMillis() / 1_000.0;
    }

    @Override
    public Duration interval() {
        return ofSeconds(1);
    }

    @Override
    public boolean runChunk() {
        sample.refresh();
        return false;
    }
}
