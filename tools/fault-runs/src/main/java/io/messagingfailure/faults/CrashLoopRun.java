package io.messagingfailure.faults;

import io.messagingfailure.faults.app.Kind;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** One record of a backlog ends the process whenever it is handled, and a supervisor keeps starting it again. */
final class CrashLoopRun {

    private static final int MOST_STARTS = 8;
    private static final int RECORDS = 2_000;

    private CrashLoopRun() {}

    static void run(Servers servers, Random random) throws IOException {
        for (Kind killer : List.of(Kind.HALT, Kind.SIGKILL)) {
            Workload workload = Workload.healthy(RECORDS, 100);
            workload.kinds()[random.nextInt(RECORDS)] = killer;
            try (Scenario scenario = new Scenario(servers, killer.name().toLowerCase(Locale.ROOT), workload, 4)) {
                scenario.topic().sendAll();
                // A static member takes its partitions back without waiting for its last session to end.
                Application application = scenario.application(
                        "app",
                        Application.QUICK,
                        "trial.lanes=2",
                        "spring.kafka.consumer.properties.group.instance.id=app",
                        "spring.kafka.consumer.properties.heartbeat.interval.ms=200");
                Audit.Totals totals = scenario.finish(() -> keepRunning(application));
                Progress.say("%s: dead-lettered in start %d. %s", killer, application.starts(), totals);
            }
        }
    }

    private static void keepRunning(Application application) {
        if (!application.isAlive()) {
            if (application.starts() == MOST_STARTS) {
                throw new RunFailedException("The process still dies in start " + MOST_STARTS);
            }
            application.start();
        }
    }
}
