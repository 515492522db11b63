package io.messagingfailure.internal.metrics;

import static java.time.Duration.ofSeconds;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.engine.control.Overview;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.runtime.Chore;
import io.messagingfailure.internal.runtime.HandlerObserver;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.Supplier;

/** The gauges of what the tables hold. */
public final class DepthGauges implements HandlerObserver, Chore {

    private final MeterRegistry registry;
    private final Sample<Overview.Entry> sample;

    public DepthGauges(MeterRegistry registry, Supplier<Overview> overview, InstantSource clock) {
        this.registry = registry;
        this.sample = new Sample<>("depth gauges", () -> overview.get().handlers(), clock);
    }

    @Override
    public LaneListener listenerFor(HandlerInfo handler) {
        sample.gauge("messaging.inbox.depth", handler, (entry, at) -> (double) entry.inbox())
                .description("Messages in the inbox")
                .register(registry);
        sample.gauge("messaging.inbox.age", handler, DepthGauges::ageInSeconds)
                .description("How long the oldest message has been in the inbox")
                .baseUnit("seconds")
                .register(registry);
        sample.gauge("messaging.dead.letter.depth", handler, (entry, at) -> deadLetters(entry))
                .description("Dead letters that are stored")
                .register(registry);
        return new LaneListener() {};
    }

    private static double ageInSeconds(Overview.Entry entry, Instant at) {
        Instant oldest = entry.oldestWaiting();
        return oldest == null ? 0 : Math.max(0, Duration.between(oldest, at).toMillis() / 1_000.0);
    }

    private static double deadLetters(Overview.Entry entry) {
        Long count = entry.deadLetters();
        return count == null ? Double.NaN : count.doubleValue();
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
