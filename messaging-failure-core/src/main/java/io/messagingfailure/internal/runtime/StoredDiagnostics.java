package io.messagingfailure.internal.runtime;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.operations.Diagnostics;
import io.messagingfailure.internal.operations.Lag;
import io.messagingfailure.internal.operations.Waiting;
import io.messagingfailure.internal.port.Partition;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@link Diagnostics} that puts together what this instance, the database and Kafka know. */
public record StoredDiagnostics(
        HandlerRunners runners, HandlerStore store, LogRanges logRanges, LogTimes logTimes, InstantSource clock)
        implements Diagnostics {

    @Override
    public @Nullable Failure cause(String handler) {
        return runners.named(handler).cause();
    }

    @Override
    public Waiting waiting(String handler) {
        return store.waiting(runners.named(handler).info());
    }

    @Override
    public long ask(
            String handler, boolean givesUp, @Nullable String causeId, Waiting.@Nullable Counted seen, String actor) {
        return store.ask(runners.named(handler).info(), givesUp, causeId, seen, actor);
    }

    @Override
    public Map<String, Lag> lags() {
        List<HandlerInfo> handlers =
                runners.all().stream().map(HandlerRunner::info).toList();
        var ranges = handlers.stream()
                .map(handler -> StoredHandlers.askKafka(logRanges, handler))
                .toList();
        Map<String, Lag> lags = new HashMap<>();
        for (int i = 0; i < handlers.size(); i++) {
            HandlerInfo handler = handlers.get(i);
            ranges.get(i).join().ifPresent(known -> lags.put(handler.name(), lag(handler, known)));
        }
        return lags;
    }

    private Lag lag(HandlerInfo handler, Map<Partition, LogRanges.Range> ranges) {
        HandlerStore.Unfinished stored = store.unfinished(handler);
        Map<Partition, LogRanges.Range> unread = new HashMap<>();
        ranges.forEach((partition, range) -> {
            long left = range.after(stored.offsets().getOrDefault(partition, 0L));
            if (left > 0) {
                unread.put(partition, new LogRanges.Range(range.end() - left, range.end(), 0, 0));
            }
        });
        long messages = stored.inbox() + StoredHandlers.unread(ranges, stored.offsets());
        Long inKafka = unread.isEmpty() ? Long.valueOf(Long.MAX_VALUE) : logTimes.earliest(handler, unread);
        if (inKafka == null) {
            return new Lag(messages, null);
        }
        long oldest = Math.min(inKafka, Objects.requireNonNullElse(stored.oldestTimestamp(), Long.MAX_VALUE));
        return new Lag(messages, Duration.ofMillis(Math.max(0, clock.millis() - oldest)));
    }
}
