package io.messagingfailure.internal.metrics;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.engine.control.Overview;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.runtime.Chore;
import io.messagingfailure.internal.runtime.HandlerObserver;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToDoubleBiFunction;

/**
 * The gauges of what the tables hold. Reading one asks nothing of the database: it gives the last count, and keeps the
 * counting in the background going for a while. Without a recent count it gives NaN.
 */
public final class DepthGauges implements HandlerObserver, Chore {

    private static final Duration REFRESH_EVERY = ofSeconds(15);
    private static final Duration STALE_AFTER = ofMinutes(1);
    private static final Duration WANTED_FOR = ofMinutes(5);

    private record Count(Instant at, Map<String, Overview.Entry> handlers) {}

    private final MeterRegistry registry;
    private final Supplier<Overview> overview;
    private final InstantSource clock;
    private volatile Count last = new Count(Instant.EPOCH, Map.of());
    private volatile Instant readAt = Instant.EPOCH;

    public DepthGauges(MeterRegistry registry, Supplier<Overview> overview, InstantSource clock) {
        this.registry = registry;
        this.overview = overview;
        this.clock = clock;
    }

    @Override
    public LaneListener listenerFor(HandlerInfo handler) {
        gauge("messaging.inbox.depth", handler, (entry, at) -> (double) entry.inbox())
                .description("Messages in the inbox")
                .register(registry);
        gauge("messaging.inbox.age", handler, DepthGauges::ageInSeconds)
                .description("How long the oldest message has been in the inbox")
                .baseUnit("seconds")
                .register(registry);
        gauge("messaging.dead.letter.depth", handler, (entry, at) -> deadLetters(entry))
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

    private Gauge.Builder<?> gauge(
            String name, HandlerInfo handler, ToDoubleBiFunction<Overview.Entry, Instant> value) {
        return Gauge.builder(name, () -> read(handler.name(), value)).tag("handler", handler.name());
    }

    private double read(String handler, ToDoubleBiFunction<Overview.Entry, Instant> value) {
        readAt = clock.instant();
        Count count = last;
        Overview.Entry entry = count.handlers().get(handler);
        return entry == null || hasPassed(STALE_AFTER, count.at())
                ? Double.NaN
                : value.applyAsDouble(entry, count.at());
    }

    private boolean hasPassed(Duration time, Instant since) {
        // A clock that was set back must not make an old count look recent.
        return Duration.between(since, clock.instant()).abs().compareTo(time) >= 0;
    }

    @Override
    public Duration interval() {
        return ofSeconds(1);
    }

    @Override
    public boolean runChunk() {
        if (!hasPassed(WANTED_FOR, readAt) && hasPassed(REFRESH_EVERY, last.at())) {
            Map<String, Overview.Entry> handlers = Map.of();
            try {
                handlers = overview.get().handlers();
            } catch (OperationException e) {
                throw new StoreException("The depth gauges have no value. " + e.getMessage(), e);
            } finally {
                last = new Count(clock.instant(), handlers);
            }
        }
        return false;
    }
}
