package io.messagingfailure.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * Takes {@code records=N}, {@code rounds=N}, {@code only=REGEX}, which picks workloads by name, and
 * {@code profile=true}, which prints where each run's time goes, for 500 records.
 */
public final class Benchmark {

    private Benchmark() {}

    public static void main(String[] args) throws IOException {
        Map<String, String> options =
                new HashMap<>(Map.of("records", "1000000", "rounds", "5", "only", ".*", "profile", "false"));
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
                        Progress.Result result = workload.run().get();
                        System.out.println("Round " + round + ", " + workload.name() + ": "
                                + Report.number(result.value()) + " " + workload.unit());
                        System.out.print(result.profile());
                        report.add(workload, result);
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
}
