package io.messagingfailure.internal.failure;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** Pauses a handler's lanes when too large a share of its messages fails within a window. */
public final class FailureRatioBreaker {

    private static final int BUCKETS = 20;

    private static final class Bucket {
        final long start;
        long handled;
        long failed;

        Bucket(long start) {
            this.start = start;
        }
    }

    private final double ratio;
    private final long windowMillis;
    private final int minimumMessages;
    private final long pauseMillis;
    private final Deque<Bucket> buckets = new ArrayDeque<>();
    private volatile long openUntil;

    /** @param ratio the share that failures must exceed; 1 never pauses */
    public FailureRatioBreaker(double ratio, Duration window, int minimumMessages, Duration pause) {
        this.ratio = ratio;
        this.windowMillis = window.toMillis();
        this.minimumMessages = minimumMessages;
        this.pauseMillis = pause.toMillis();
    }

    public static FailureRatioBreaker off() {
        return new FailureRatioBreaker(1, Duration.ZERO, 0, Duration.ZERO);
    }

    public void record(long now, int handled, int failed) {
        if (ratio < 1 && handled + failed > 0) {
            add(now, handled, failed);
        }
    }

    private synchronized void add(long now, int handled, int failed) {
        if (buckets.isEmpty() || now - buckets.getLast().start > windowMillis / BUCKETS) {
            buckets.addLast(new Bucket(now));
        }
        buckets.getLast().handled += handled;
        buckets.getLast().failed += failed;
        buckets.removeIf(bucket -> now - bucket.start > windowMillis);
        long allFailed = buckets.stream().mapToLong(bucket -> bucket.failed).sum();
        long all =
                allFailed + buckets.stream().mapToLong(bucket -> bucket.handled).sum();
        if (all >= minimumMessages && allFailed > ratio * all) {
            openUntil = now + pauseMillis;
            buckets.clear();
        }
    }

    public long openUntil() {
        return openUntil;
    }

    public void close() {
        openUntil = 0;
    }
}
