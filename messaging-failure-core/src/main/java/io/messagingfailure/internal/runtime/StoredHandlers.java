package io.messagingfailure.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.engine.control.HandlerReport;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.engine.control.KeyWait;
import io.messagingfailure.engine.control.Overview;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.port.Partition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** {@link Handlers} that puts together what this instance, the database and Kafka know. */
public final class StoredHandlers implements Handlers {

    private static final Log log = LogFactory.getLog(StoredHandlers.class);
    private static final long KAFKA_WAIT_SECONDS = 2;

    private final HandlerRunners runners;
    private final HandlerStore store;
    private final LogRanges logRanges;
    private final ToIntFunction<String> guardThreshold;

    /** @param guardThreshold the streak that suspends a handler, by its name; 0 if its outage guard is off */
    public StoredHandlers(
            HandlerRunners runners, HandlerStore store, LogRanges logRanges, ToIntFunction<String> guardThreshold) {
        this.runners = runners;
        this.store = store;
        this.logRanges = logRanges;
        this.guardThreshold = guardThreshold;
    }

    @Override
    public Overview overview() {
        return store.overview();
    }

    @Override
    public List<HandlerReport> list() {
        return reports(runners.all());
    }

    @Override
    public HandlerReport show(String name) {
        return reports(List.of(runners.named(name))).get(0);
    }

    private List<HandlerReport> reports(List<HandlerRunner> some) {
        List<CompletableFuture<Optional<Map<Partition, LogRanges.Range>>>> ranges =
                some.stream().map(runner -> askKafka(logRanges, runner.info())).toList();
        Overview overview = store.overview();
        return IntStream.range(0, some.size())
                .mapToObj(i -> report(some.get(i), overview, ranges.get(i).join()))
                .toList();
    }

    static CompletableFuture<Optional<Map<Partition, LogRanges.Range>>> askKafka(
            LogRanges logRanges, HandlerInfo handler) {
        return CompletableFuture.completedFuture(handler)
                .thenCompose(logRanges::of)
                .orTimeout(KAFKA_WAIT_SECONDS, TimeUnit.SECONDS)
                .thenApply(Optional::of)
                .exceptionally(failure -> {
                    log.debug("The lag of handler '" + handler.name() + "' is unknown", failure);
                    return Optional.empty();
                });
    }

    private HandlerReport report(
            HandlerRunner runner, Overview overview, Optional<Map<Partition, LogRanges.Range>> ranges) {
        HandlerInfo info = runner.info();
        HandlerStore.Stored stored = store.read(info);
        Overview.Entry entry = requireNonNull(overview.handlers().get(info.name()));
        Status status = runner.status();
        int threshold = guardThreshold.applyAsInt(info.name());
        return new HandlerReport(
                info,
                status,
                stored.pause(),
                status.state() == HandlerState.SUSPENDED
                        || stored.held()
                        || (threshold > 0 && stored.streak() >= threshold),
                entry.deadLetters(),
                entry.inbox(),
                ranges.map(known -> entry.inbox() + unread(known, stored.offsets()))
                        .orElse(null),
                stored.oldestWaiting());
    }

    static long unread(Map<Partition, LogRanges.Range> ranges, Map<Partition, Long> offsets) {
        return ranges.entrySet().stream()
                .mapToLong(range -> range.getValue().after(offsets.getOrDefault(range.getKey(), 0L)))
                .sum();
    }

    @Override
    public List<KeyWait> waitingFor(String name, byte[] key) {
        return store.waitingFor(runners.named(name).info(), key);
    }

    @Override
    public void pause(String name, String actor) {
        store.pause(runners.named(name).info(), actor);
    }

    @Override
    public void resume(String name, String actor) {
        store.resume(runners.named(name).info(), actor);
    }

    @Override
    public void release(String name, String actor) {
        store.release(runners.named(name).info(), actor);
    }

    @Override
    public void start(String name) {
        runners.named(name).start();
    }

    @Override
    public void stop(String name) {
        runners.named(name).stop();
    }
}
