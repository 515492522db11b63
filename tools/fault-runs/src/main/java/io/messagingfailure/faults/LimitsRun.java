package io.messagingfailure.faults;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.faults.app.Kind;
import java.io.IOException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Gives an application with a heap of 256 MiB far more than that to deal with. Running out ends its process. */
final class LimitsRun {

    /** The JVM's usual collector, and the harder case: an array of just over 1 MiB takes two of its regions. */
    private static final List<String> JVM = List.of("-XX:SharedArchiveFile=" + ClassArchive.FILE, "-XX:+UseG1GC");

    private static final String SAMPLE_HEAP = "trial.sample-heap=true";
    private static final int PARTITIONS = 4;
    private static final int MIB = 1 << 20;
    private static final int LARGE_RECORDS = 300;
    private static final int MAX_PENDING = 100_000;
    private static final Duration OUTAGE = ofSeconds(2);

    private LimitsRun() {}

    /** Each case has a process of its own, so two can run at a time. */
    static void run(Servers servers, long seed) throws IOException {
        String repetitive = "x".repeat(MIB);
        CompletableFuture<Void> beside = Progress.inBackground(() -> {
            largeRecords(servers, "compressible", id -> repetitive);
            fullInbox(servers);
        });
        largeRecords(servers, "incompressible", id -> noise(seed + id));
        backlog(servers);
        beside.join();
    }

    private static String noise(long seed) {
        byte[] bytes = new byte[MIB / 4 * 3];
        new SplittableRandom(seed).nextBytes(bytes);
        return Base64.getEncoder().encodeToString(bytes);
    }

    private static void largeRecords(Servers servers, String name, IntFunction<String> padding) throws IOException {
        Workload healthy = Workload.healthy(LARGE_RECORDS, 100);
        Kind[] kinds = healthy.kinds();
        for (int id = 0; id < LARGE_RECORDS; id += 43) {
            kinds[id] = Kind.NAMED_POISON;
        }
        for (int id = 10; id < LARGE_RECORDS; id += 47) {
            kinds[id] = Kind.FLAKY;
        }
        kinds[20] = Kind.OPAQUE_POISON;
        try (Scenario scenario =
                new Scenario(servers, name, new Workload(kinds, healthy.keys(), padding), PARTITIONS)) {
            // The retries come a second apart, so that the run does not wait for the opaque poison.
            Application application = startInOutage(scenario, "messaging.dead-letter.backoff.multiplier=1");
            Progress.pause(OUTAGE);
            recover(scenario, application, "1 MiB records, " + name);
        }
    }

    private static void backlog(Servers servers) throws IOException {
        try (Scenario scenario = new Scenario(servers, "backlog", Workload.healthy(1_000_000, 10_000), PARTITIONS)) {
            Application application = startInOutage(scenario);
            Progress.pause(OUTAGE);
            recover(scenario, application, "A million records waiting");
        }
    }

    /** Every row has a key of its own, which costs the lane's index most. A restart then has to read them all. */
    private static void fullInbox(Servers servers) throws IOException {
        int records = MAX_PENDING + 10_000;
        try (Scenario scenario = new Scenario(servers, "inbox", Workload.healthy(records, records), PARTITIONS)) {
            Application application = startInOutage(scenario, "messaging.inbox.mode=always");
            Progress.await("the inbox to fill", ofMillis(250), () -> {
                application.requireAlive();
                return scenario.inboxRows() >= MAX_PENDING;
            });
            application.beginStop();
            Progress.await("the application to stop", ofMillis(20), () -> !application.isAlive());
            startAndAwaitCall(application);
            long rows = scenario.inboxRows();
            if (rows == records) {
                throw new RunFailedException(
                        "The inbox did not stop at max-pending, but took all " + rows + " records");
            }
            recover(scenario, application, "A full inbox of %,d rows".formatted(rows));
        }
    }

    private static Application startInOutage(Scenario scenario, String... properties) throws IOException {
        scenario.topic().sendAll();
        scenario.beginOutage();
        Application application = scenario.application(
                "app",
                JVM,
                Stream.concat(Stream.of(SAMPLE_HEAP), Stream.of(properties)).toArray(String[]::new));
        startAndAwaitCall(application);
        return application;
    }

    private static void startAndAwaitCall(Application application) {
        application.start();
        Progress.await("a call of the handler", ofMillis(20), () -> {
            application.requireAlive();
            return application.gauges().lastCallAt().get() > 0;
        });
    }

    private static void recover(Scenario scenario, Application application, String title) throws IOException {
        scenario.endOutage();
        Audit.Totals totals = scenario.finish(application::requireAlive);
        Progress.say(
                "%s: peak heap after GC %d MiB. %s",
                title, application.gauges().peakHeap().get() / MIB, totals);
    }
}
