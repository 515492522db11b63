package io.messagingfailure.internal.intake;

import io.messagingfailure.internal.port.LaneSettings;

/**
 * How many replays make a batch. Live messages wait for a batch to end, and a handler of single messages takes a call for
 * each replay in it, so for such a handler a batch is about a second's worth.
 */
final class ReplayBatchSize {

    private static final int FIRST = 4;
    private static final long MILLIS = 1_000;

    private final int batchSize;
    private final boolean adapts;
    private int most;

    /** The size of the batch that is running, or 0. */
    private int running;

    private long beganAt;

    ReplayBatchSize(LaneSettings settings) {
        this.batchSize = settings.batchSize();
        this.adapts = settings.callSize() == 1;
        this.most = adapts ? FIRST : batchSize;
    }

    int most() {
        return most;
    }

    void begun(int size, long now) {
        running = adapts ? size : 0;
        beganAt = now;
    }

    /** It grows slowly, since idle workers take a batch in no time. */
    void ended(long now) {
        if (running > 0) {
            long fits = running * MILLIS / Math.max(1, now - beganAt);
            most = (int) Math.max(1, Math.min(fits, Math.min(2L * most, batchSize)));
            running = 0;
        }
    }
}
