package io.messagingfailure.benchmark;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/**
 * Takes {@code records=N}, {@code rounds=N}, {@code only=REGEX}, which picks workloads by name, {@code tries=N}, the most
 * that a disturbed run is made, and {@code profile=true}, which prints where each run's time goes, for 500 records.
 */
public final class Benchmark {

    private static final double MAX_STOLEN_PERCENT = 2;

    /** The workloads of a run that names none. */
    private static final String USUAL = "(slow.*|wide.*|serial.*|listener.*|plain|transactional|starter|opaque)+1ms"
            + "|plain|starter|opaque|named|peer-topic|peer-jdbc";

    private record Run(Progress.Result result, double stolenPercent) {}

    private Benchmark() {}

    public static void main(String[] args) throws IOException {
        exitOnFailure();
        Map<String, String> options = new HashMap<>(
                Map.of("records", "1000000", "rounds", "2", "only", USUAL, "tries", "1", "profile", "false"));
        for (String arg : args) {
            String[] parts = arg.split("=", 2);
            if (parts.length != 2 || options.replace(parts[0], parts[1]) == null) {
                throw new IllegalArgumentException(
                        "Unknown option '" + arg + "'; the options and their defaults are " + options);
            }
        }
        Profile.enabled = Boolean.parseBoolean(options.get("profile"));
        int rounds = Integer.parseInt(options.get("rounds"));
        int tries = Integer.parseInt(options.get("tries"));
        int records = Integer.parseInt(options.get("records"));
        System.out.println("Starting, with " + options);
        Report report = new Report();
        Map<Workload.Jvm, Fork> forks = new EnumMap<>(Workload.Jvm.class);
        try (ServerProcesses processes = new ServerProcesses();
                Servers servers = processes.connect()) {
            Workloads workloads = new Workloads(servers, records);
            List<Workload> chosen = workloads.matching(requireNonNull(options.get("only")));
            Function<Workload, Progress.Result> runner = workload -> workload.jvm() == Workload.Jvm.MAIN
                    ? workloads.runHere(workload.name())
                    : forks.computeIfAbsent(workload.jvm(), jvm -> processes.fork(jvm, records))
                            .run(workload);
            for (int round = 1; round <= rounds; round++) {
                for (Workload workload : chosen) {
                    if (round == 1 || !workload.once()) {
                        Run run = measure(runner, workload, round, tries);
                        report.add(workload, run.result(), run.stolenPercent());
                    }
                }
                Files.writeString(Path.of("target", "report.md"), report.tables());
                Files.writeString(Path.of("target", "throughput.svg"), report.chart());
            }
            forks.values().forEach(Fork::close);
        }
        System.out.println(
                "\nEvery run passed its audit. Statements and round trips are for 500 records, or an idle second.\n\n"
                        + report.tables());
    }

    /** A consumer that a failed run leaves behind would keep the JVM alive. */
    static void exitOnFailure() {
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            System.exit(1);
        });
    }

    /** Repeats a run that other machines disturbed. Returns the one with the least stolen, whatever its figure. */
    private static Run measure(Function<Workload, Progress.Result> runner, Workload workload, int round, int maxTries) {
        Run least = runOnce(runner, workload, round);
        for (int tries = 1;
                tries < maxTries && !workload.once() && least.stolenPercent() > MAX_STOLEN_PERCENT;
                tries++) {
            Run run = runOnce(runner, workload, round);
            least = run.stolenPercent() < least.stolenPercent() ? run : least;
        }
        return least;
    }

    private static Run runOnce(Function<Workload, Progress.Result> runner, Workload workload, int round) {
        Steal before = Steal.now();
        Progress.Result result = runner.apply(workload);
        double stolen = before.percentSince();
        System.out.printf(
                Locale.ROOT,
                "Round %d, %s: %s %s, %.1f%% stolen%n%s",
                round,
                workload.name(),
                Report.number(result.value()),
                workload.unit(),
                stolen,
                result.profile());
        return new Run(result, stolen);
    }
}
