package io.messagingfailure.internal.autoconfigure;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.internal.autoconfigure.properties.BatchProperties;
import io.messagingfailure.internal.autoconfigure.properties.DeadLetterProperties;
import io.messagingfailure.internal.autoconfigure.properties.InboxProperties;
import io.messagingfailure.internal.failure.FailureRatioBreaker;
import io.messagingfailure.internal.port.LaneSettings;
import io.messagingfailure.rules.Backoff;
import io.messagingfailure.rules.RetryDefaults;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;

/** Turns a handler's properties into the engine's settings, and refuses values that are out of range. */
final class HandlerSettings {

    private static final Duration MAX_BYPASS_PAUSE = ofSeconds(30);

    private static final int MAX_PARALLELISM = 10_000;

    /** A lane takes enough messages at once to fill all parallel calls, up to this many. */
    private static final int LARGEST_INTAKE = 5_000;

    private final HandlerDefinition handler;
    private final BatchProperties batch;
    private final DeadLetterProperties deadLetter;

    HandlerSettings(HandlerDefinition handler) {
        this.handler = handler;
        this.batch = handler.properties().getBatch();
        this.deadLetter = handler.properties().getDeadLetter();
    }

    /** @param parallelism {@link #parallelism()}, or 1 for a lane that must make its own calls */
    LaneSettings lane(int parallelism) {
        InboxProperties inbox = handler.properties().getInbox();
        DeadLetterProperties.OutageGuard guard = deadLetter.getOutageGuard();
        int size = (int) atLeast(1, "batch.size", batchSize());
        int callSize = handler.method().takesOne() ? 1 : size;
        Backoff backoff = retryDefaults().backoff();
        Duration longestPause = Collections.min(List.of(backoff.max(), MAX_BYPASS_PAUSE));
        deadLetter.getWriteRetryDelays().forEach(delay -> atLeast(0, "dead-letter.write-retry-delays", delay));
        if (!(guard.getFailureRatio() > 0 && guard.getFailureRatio() < 1)) {
            throw outOfRange(
                    "dead-letter.outage-guard.failure-ratio",
                    guard.getFailureRatio(),
                    "a share above 0 and below 1, such as 0.2");
        }
        return new LaneSettings(
                handler.name(),
                Math.max(size, (int) Math.min(LARGEST_INTAKE, (long) callSize * parallelism)),
                callSize,
                parallelism,
                atLeast(1, "batch.max-bytes", batch.getMaxBytes().toBytes()),
                atLeast(0, "batch.max-wait", batch.getMaxWait()),
                atLeast(1, "batch.timeout", batch.getTimeout()),
                batch.isTransactional(),
                deadLetter.getOnBypass(),
                new Backoff(Collections.min(List.of(backoff.initial(), longestPause)), 2, longestPause),
                guard.isEnabled() ? (int) atLeast(1, "dead-letter.outage-guard.threshold", guard.getThreshold()) : 0,
                guard.getFailureRatio(),
                atLeast(1, "dead-letter.outage-guard.release-after", guard.getReleaseAfter()),
                deadLetter.isHoldKey(),
                deadLetter.isReplayOvertaken(),
                List.copyOf(deadLetter.getWriteRetryDelays()),
                atLeast(1, "dead-letter.redelivery-delay", deadLetter.getRedeliveryDelay()),
                inbox.getMode() == InboxProperties.Mode.ALWAYS,
                (int) Math.max(
                        1,
                        atLeast(1, "inbox.max-pending", inbox.getMaxPending())
                                / atLeast(1, "concurrency", handler.concurrency())));
    }

    int parallelism() {
        int calls = handler.parallelism();
        if (calls < 1 || calls > MAX_PARALLELISM) {
            throw outOfRange("parallelism", calls, "between 1 and " + MAX_PARALLELISM);
        } else if (calls > 1 && calls < handler.concurrency()) {
            throw outOfRange(
                    "parallelism",
                    calls,
                    "its concurrency of " + handler.concurrency()
                            + " or more, as it counts the calls of all lanes together");
        }
        return calls;
    }

    RetryDefaults retryDefaults() {
        return retryDefaults(deadLetter, " for handler '" + handler.name() + "'");
    }

    static RetryDefaults retryDefaults(DeadLetterProperties properties, String scope) {
        DeadLetterProperties.Backoff backoff = properties.getBackoff();
        try {
            return new RetryDefaults(
                    properties.getMaxRetries(),
                    new Backoff(backoff.getInitial(), backoff.getMultiplier(), backoff.getMax()),
                    properties.getTransientRetryFor());
        } catch (IllegalArgumentException e) {
            throw new InvalidSetupException(
                    "The retry settings" + scope + " are out of range: " + e.getMessage() + ".",
                    "Correct messaging.dead-letter.max-retries, backoff or transient-retry-for.",
                    e);
        }
    }

    FailureRatioBreaker breaker() {
        DeadLetterProperties.Breaker breaker = deadLetter.getBreaker();
        Double ratio = breaker.getFailureRatio();
        if (ratio == null) {
            return FailureRatioBreaker.off();
        }
        if (!(ratio >= 0 && ratio < 1)) {
            throw outOfRange("dead-letter.breaker.failure-ratio", ratio, "a share from 0 to below 1, such as 0.2");
        }
        return new FailureRatioBreaker(
                ratio,
                atLeast(1, "dead-letter.breaker.window", breaker.getWindow()),
                (int) atLeast(1, "dead-letter.breaker.minimum-messages", breaker.getMinimumMessages()),
                atLeast(1, "dead-letter.breaker.pause", breaker.getPause()));
    }

    Duration deduplicationRetention() {
        return atLeast(
                1,
                "deduplication.retention",
                handler.properties().getDeduplication().getRetention());
    }

    private int batchSize() {
        if (batch.getSize() != null) {
            return batch.getSize();
        }
        Object records = handler.consumerConfig()
                .getOrDefault(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, ConsumerConfig.DEFAULT_MAX_POLL_RECORDS);
        try {
            return Integer.parseInt(records.toString().strip());
        } catch (NumberFormatException e) {
            throw new InvalidSetupException(
                    "max.poll.records is '" + records + "' for handler '" + handler.name() + "'.",
                    "Set it to a whole number.",
                    e);
        }
    }

    private long atLeast(long least, String property, long value) {
        if (value < least) {
            throw outOfRange(property, value, least + " or more");
        }
        return value;
    }

    private Duration atLeast(long leastMillis, String property, @Nullable Duration value) {
        if (value == null || value.compareTo(ofMillis(leastMillis)) < 0 || value.compareTo(Backoff.LONGEST) > 0) {
            throw outOfRange(property, value, "between " + leastMillis + "ms and " + Backoff.LONGEST.toDays() + "d");
        }
        return value;
    }

    private InvalidSetupException outOfRange(String property, @Nullable Object value, String range) {
        String name =
                property.equals("concurrency") || property.equals("parallelism") ? property : "messaging." + property;
        return new InvalidSetupException(
                name + " is " + value + " for handler '" + handler.name() + "'.", "Set it to " + range + ".");
    }
}
