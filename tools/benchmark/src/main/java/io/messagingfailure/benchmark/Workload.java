package io.messagingfailure.benchmark;

import java.time.Duration;
import java.util.function.Supplier;

/**
 * One thing that is measured.
 *
 * @param once whether one round says all, as the figure is no time
 * @param warmUp runs before the first round. Workloads that have the same one share it.
 */
record Workload(String name, String unit, boolean once, Jvm jvm, Runnable warmUp, Supplier<Progress.Result> run) {

    /** Where a workload runs. */
    enum Jvm {
        MAIN,
        /** A fork with a heap of 256 MiB. */
        SMALL,
        /** The same with Kafka's 3.9 client, since the parallel consumer handles nothing on a later one. */
        SMALL_OLD_CLIENT
    }

    static Workload rate(String name, Jvm jvm, Runnable warmUp, Supplier<Progress.Result> run) {
        return new Workload(name, "records/s", false, jvm, warmUp, run);
    }

    /** A rate with a millisecond in each round trip to the database. The warm-up has no such delay. */
    static Workload overNetwork(String name, Jvm jvm, Runnable warmUp, Supplier<Progress.Result> run) {
        return rate(name + "+1ms", jvm, warmUp, () -> Wire.delayedBy(Duration.ofMillis(1), run));
    }
}
