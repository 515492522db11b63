package io.messagingfailure.faults;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Many faults, in runs that each have their own servers and audit. A run that has ended leaves a file, so a campaign
 * that is started again goes on with the others, and two that share a directory share the work.
 */
final class Campaign {

    private static final int FAULTS_PER_RUN = 50;
    private static final int RECORDS_PER_FAULT = 1_000;

    private static final List<String> SETUPS = List.of(
            "--servers=replicated --protocol=consumer",
            "--database=postgresql --protocol=classic",
            "--servers=replicated --protocol=classic",
            "--database=mariadb --protocol=consumer",
            "--servers=replicated --protocol=consumer --inbox=always",
            "--database=postgresql --protocol=consumer",
            "--servers=replicated --protocol=classic --inbox=always",
            "--database=mariadb --protocol=classic --inbox=always",
            "--servers=replicated --protocol=consumer",
            "--database=postgresql --protocol=consumer --inbox=always");

    private record Run(Path directory, int number, int faults, int parallelism) {

        String setup() {
            String servers = SETUPS.get((number - 1) % SETUPS.size());
            String calls = (number - 1) % 4 < 2 ? "single" : "batches";
            return parallelism == 1 ? servers : servers + " --parallelism=" + parallelism + " --calls=" + calls;
        }

        Path file(String extension) {
            return directory.resolve("run-" + number + "." + extension);
        }

        boolean passed() {
            return Files.exists(file("passed"));
        }

        boolean failed() {
            return Files.exists(file("failed"));
        }
    }

    private Campaign() {}

    /** Whether no run has failed. A failed run is not repeated. */
    static boolean passes(Options options) throws IOException {
        Path directory = Files.createDirectories(
                requireNonNullElse(options.results(), Application.JAR.resolveSibling("campaign")));
        List<Run> runs = new ArrayList<>();
        for (int left = options.faults(); left > 0; left -= FAULTS_PER_RUN) {
            runs.add(new Run(directory, runs.size() + 1, Math.min(left, FAULTS_PER_RUN), options.parallelism()));
        }
        for (Run run : runs) {
            try (FileChannel lock = FileChannel.open(run.file("lock"), CREATE, WRITE)) {
                if (lock.tryLock() != null && !run.passed() && !run.failed()) {
                    play(run, (options.seed() + run.number()) % Integer.MAX_VALUE);
                    Files.writeString(directory.resolve("summary.md"), summary(runs));
                }
            }
        }
        System.out.print("\n" + summary(runs));
        return runs.stream().noneMatch(Run::failed);
    }

    private static void play(Run run, long seed) throws IOException {
        List<String> command = new ArrayList<>(List.of(Application.JAVA, "-Xmx1g", "-XX:TieredStopAtLevel=1"));
        command.addAll(List.of("-XX:+UseSerialGC", "-jar", Application.JAR.toString(), "faults", "--seed=" + seed));
        command.addAll(List.of(run.setup().split(" ", -1)));
        command.addAll(List.of("--faults=" + run.faults(), "--results=" + run.file("passed")));
        command.add("--records=" + Math.max(10, run.faults()) * RECORDS_PER_FAULT);
        Progress.say("Run %d: %d faults with %s --seed=%d", run.number(), run.faults(), run.setup(), seed);
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(run.file("log").toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
        int status = process.onExit().join().exitValue();
        if (status == 1) {
            Files.copy(run.file("log"), run.file("failed"));
        } else if (status != 0) {
            throw new IllegalStateException("Run " + run.number() + " was cut short, with status " + status);
        }
        Progress.say("Run %d %s", run.number(), run.passed() ? "passed" : "FAILED: see " + run.file("failed"));
    }

    private static String summary(List<Run> runs) throws IOException {
        Tally tally = new Tally();
        StringBuilder others = new StringBuilder();
        for (Run run : runs) {
            if (run.passed()) {
                tally.addSaved(run.file("passed"));
            } else {
                others.append("- Run %d (`%s`) %s.\n"
                        .formatted(run.number(), run.setup(), run.failed() ? "FAILED" : "has not ended"));
            }
        }
        return "%d of %d runs passed the audit, with these sums.\n%s\n%s\n%s"
                .formatted(
                        runs.stream().filter(Run::passed).count(),
                        runs.size(),
                        others,
                        tally.faultTable(),
                        tally.recordTable());
    }
}
