package io.messagingfailure.internal.port;

import io.messagingfailure.rules.Backoff;
import java.time.Duration;
import java.util.List;

/**
 * The settings of one lane. The properties of the same names describe them.
 *
 * @param callSize the most messages in a call: the batch size, or one for a handler that takes one
 * @param bypassBackoff the pauses between tries while failures are bypassed
 * @param guardThreshold 0 if the outage guard is off
 * @param maxPending this lane's share of the handler's limit
 */
public record LaneSettings(
        String handler,
        int batchSize,
        int callSize,
        long batchBytes,
        Duration maxWait,
        Duration timeout,
        boolean transactional,
        OnBypass onBypass,
        Backoff bypassBackoff,
        int guardThreshold,
        double failureRatio,
        Duration releaseAfter,
        boolean holdKey,
        boolean replayOvertaken,
        List<Duration> writeRetryDelays,
        Duration redeliveryDelay,
        boolean inboxAlways,
        int maxPending) {}
