package io.messagingfailure.benchmark;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Follows one run from its first call to its last commit. */
final class Progress {

    private static final long PATIENCE_NANOS = ofMinutes(10).toNanos();

    private final AtomicLong committed = new AtomicLong();
    private final Consumer<List<Order>> onCommit;
    private volatile long startedAt;
    private long statementsBefore;
    private long roundTripsBefore;
    private @Nullable Profile profile;

    /**
     * What one run took.
     *
     * @param statements those that the driver sent, for 500 records
     * @param roundTrips for 500 records
     * @param profile empty unless it was asked for
     */
    record Result(double value, double statements, double roundTrips, String profile) {

        static Result of(double value) {
            return new Result(value, Double.NaN, Double.NaN, "");
        }
    }

    Progress(Consumer<List<Order>> onCommit) {
        this.onCommit = onCommit;
    }

    Progress() {
        this(orders -> {});
    }

    void calling() {
        if (startedAt == 0) {
            startOnce();
        }
    }

    private synchronized void startOnce() {
        if (startedAt == 0) {
            restart();
        }
    }

    void restart() {
        profile = Profile.enabled ? new Profile() : null;
        statementsBefore = Wire.statements.get();
        roundTripsBefore = Wire.roundTrips.get();
        startedAt = System.nanoTime();
    }

    void committed(List<Order> orders) {
        onCommit.accept(orders);
        committed.addAndGet(orders.size());
    }

    long committed() {
        return committed.get();
    }

    /** Waits until all that is not poison is committed and {@code restIsStored} holds, and gives records a second. */
    Result await(Topic topic, long poison, BooleanSupplier restIsStored) {
        await(() -> committed.get() >= topic.records() - poison && restIsStored.getAsBoolean());
        return rateOf(topic.records());
    }

    /** From the first call until now. */
    double perSecond(int records) {
        return records * 1e9 / (System.nanoTime() - startedAt);
    }

    Result rateOf(int records) {
        double batches = records / 500.0;
        return new Result(
                perSecond(records),
                (Wire.statements.get() - statementsBefore) / batches,
                (Wire.roundTrips.get() - roundTripsBefore) / batches,
                profile == null ? "" : profile.table(batches));
    }

    static void await(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > PATIENCE_NANOS) {
                throw new IllegalStateException("A run did not end; see target/benchmark.log");
            }
            sleep(ofMillis(5));
        }
    }

    static void sleep(Duration duration) {
        long end = System.nanoTime() + duration.toNanos();
        for (long left = duration.toNanos(); left > 0; left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }

    static long picked(Topic topic, int oneIn) {
        return IntStream.range(0, topic.records())
                .filter(id -> Order.isPicked(id, oneIn))
                .count();
    }
}
