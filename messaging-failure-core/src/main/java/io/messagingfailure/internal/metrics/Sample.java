package io.messagingfailure.internal.metrics;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.port.StoreException;
import io.micrometer.core.instrument.Gauge;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToDoubleBiFunction;

/**
 * A count that gauges share. Reading it asks nothing of the database: it gives the last count, and keeps the counting in
 * the background going for a while. Without a recent count it gives NaN.
 *
 * @param <T> what is counted for each handler
 */
final class Sample<T> {

    private static final Duration REFRESH_EVERY = ofSeconds(15);
    private static final Duration STALE_AFTER = ofMinutes(1);
    private static final Duration WANTED_FOR = ofMinutes(5);

    private record Count<T>(Instant at, Map<String, T> handlers) {}

    private final String gauges;
    private final Supplier<Map<String, T>> counter;
    private final InstantSource clock;
    private volatile Count<T> last = new Count<>(Instant.EPOCH, Map.of());
    private volatile Instant readAt = Instant.EPOCH;

    /** @param gauges what the log calls them */
    Sample(String gauges, Supplier<Map<String, T>> counter, InstantSource clock) {
        this.gauges = gauges;
        this.counter = counter;
        this.clock = clock;
    }

    /** @param value gets the handler's part of the count, and when that was made */
    Gauge.Builder<?> gauge(String name, HandlerInfo handler, ToDoubleBiFunction<T, Instant> value) {
        return Gauge.builder(name, () -> read(handler.name(), value)).tag("handler", handler.name());
    }

    private double read(String handler, ToDoubleBiFunction<T, Instant> value) {
        readAt = clock.instant();
        Count<T> count = last;
        T entry = count.handlers().get(handler);
        return entry == null || hasPassed(STALE_AFTER, count.at())
                ? Double.NaN
                : value.applyAsDouble(entry, count.at());
    }

    private boolean hasPassed(Duration time, Instant since) {
        // A clock that was set back must not make an old count look recent.
        return Duration.between(since, clock.instant()).abs().compareTo(time) >= 0;
    }

    /** Counts again if that is due and wanted. */
    void refresh() {
        if (!hasPassed(WANTED_FOR, readAt) && hasPassed(REFRESH_EVERY, last.at())) {
            Map<String, T> handlers = Map.of();
            try {
                handlers = counter.get();
            } catch (OperationException e) {
                throw new StoreException("The " + gauges + " have no value. " + e.getMessage(), e);
            } finally {
                last = new Count<>(clock.instant(), handlers);
            }
        }
    }
}
