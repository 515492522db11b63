package io.messagingfailure.benchmark;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Takes {@code records=N}, {@code rounds=N}, {@code only=REGEX}, which picks workloads by name,
 * {@code tries=N}, the most that a disturbed run is made, and {@code profile=true}, which prints where each run's time goes, for 500 records.
 */
public final class Benchmark {

    private static final double MAX_STOLEN_PERCENT = 2;

    private Benchmark() {}

    public static void main(String[] args) throws IOException {
        Map<String, String> options = new HashMap<>(
                Map.of("records", "1000000", "rounds", "5", "only", ".*", "tries", "3", "profile", "false"));
        for (String arg : args) {
            String[] parts = arg.split("=", 2);
            if (parts.length != 2 || options.replace(parts[0], parts[1]) == null) {
                throw new IllegalArgumentException(
                        "Unknown option '" + arg + "'; the options and their defaults are " + options);
            }
        }
        Profile.enabled = Boolean.parseBoolean(options.get("profile"));
        Report report = new Report();
        try (Servers servers = new Servers()) {
            Workloads workloads = new Workloads(servers, Integer.parseInt(options.get("records")));
            System.out.println("Warming up, with " + options);
            workloads.warmUp();
            for (int round = 1; round <= Integer.parseInt(options.get("rounds")); round++) {
                for (Workloads.Workload workload : workloads.all) {
                    if (workload.name().matches(options.get("only")) && (round == 1 || !workload.once())) {
                        var least = measure(workload, round, Integer.parseInt(options.get("tries")));
                        report.add(workload, least.getValue(), least.getKey());
                    }
                }
                Files.writeString(Path.of("target", "report.md"), report.tables());
                Files.writeString(Path.of("target", "throughput.svg"), report.chart());
            }
        }
        System.out.println(
                "\nEvery run passed its audit. Statements and round trips are for 500 records, or an idle second.\n\n"
                        + report.tables());
    }

    /** Repeats a run that other machines disturbed. Returns the one with the least stolen, whatever its figure, by that share. */
    private static Map.Entry<Double, Progress.Result> measure(Workloads.Workload workload, int round, int maxTries) {
        NavigableMap<Double, Progress.Result> byStolen = new TreeMap<>();
        int tries = 0;
        do {
            Steal before = Steal.now();
            Progress.Result result = workload.run().get();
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
            byStolen.put(stolen, result);
        } while (++tries < maxTries && !workload.once() && byStolen.firstKey() > MAX_STOLEN_PERCENT);
        return requireNonNull(byStolen.firstEntry());
    }
}
