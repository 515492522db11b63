package io.messagingfailure.internal.port;

import io.messagingfailure.rules.Backoff;
import java.time.Duration;
import java.util.List;

/**
 * The settings of one lane. The properties of the same names describe them.
 *
 * @param batchSize the most messages that the lane takes at once
 * @param callSize the most messages in a call
 * @param parallelism the calls at once over all lanes of the handler, or 1 if each lane makes its own
 * @param bypassBackoff the pauses between tries while failures are bypassed
 * @param guardThreshold 0 if the outage guard is off
 * @param maxPending this lane's share of the handler's limit
 */
public record LaneSettings(
        String handler,
        int batchSize,
        int callSize,
        int parallelism,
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
        int maxPending) {

    /** What a message takes in memory besides its record. */
    private static final int OVERHEAD_BYTES = 1_024;

    /** About how much memory a message with a record of this size takes. */
    public static long weight(long recordBytes) {
        return recordBytes + OVERHEAD_BYTES;
    }

    /** The batch size without what it has for filling parallel calls of many messages. */
    public int serialBatchSize() {
        return callSize > 1 ? callSize : batchSize;
    }

    /** The {@link #weight} of one key's messages in a batch, so that all keys in parallel calls take about two batches'. */
    public long keyBytes() {
        return parallelism == 1 ? Long.MAX_VALUE : batchBytes / parallelism * 2;
    }
}
