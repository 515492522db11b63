package io.messagingfailure.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.local.LocalDatabase;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.json.JsonMapper;

/**
 * A JVM that runs workloads on the servers of the one that started it. It reads a name from each line of its input,
 * and prints the result. It lasts through all rounds, so it warms up once.
 */
final class Fork implements AutoCloseable {

    /** Maven's benchmark profile copies it there. */
    private static final Path OLD_CLIENT = Path.of("target", "old-client", "kafka-clients.jar");

    private static final String RESULT = "result ";

    record Setup(
            String bootstrap, LocalDatabase database, long brokerPid, long postgresPid, int records, boolean profile) {}

    private final Process process;
    private final PrintWriter requests;
    private final BufferedReader answers;

    Fork(Workload.Jvm jvm, Setup setup) {
        List<String> command = new ArrayList<>(List.of(ServerProcesses.JAVA));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-Xms256m", "-Xmx256m", "-XX:+ExitOnOutOfMemoryError"));
        command.add("-Dlog=" + jvm.name().toLowerCase(Locale.ROOT));
        command.addAll(List.of("-cp", classPath(jvm), Fork.class.getName()));
        try {
            process = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        requests = new PrintWriter(process.outputWriter(UTF_8), true);
        answers = process.inputReader(UTF_8);
        requests.println(JsonMapper.shared().writeValueAsString(setup));
    }

    private static String classPath(Workload.Jvm jvm) {
        List<String> entries =
                new ArrayList<>(List.of(System.getProperty("java.class.path").split(File.pathSeparator, -1)));
        if (jvm == Workload.Jvm.SMALL_OLD_CLIENT) {
            if (!Files.exists(OLD_CLIENT)) {
                throw new IllegalStateException(OLD_CLIENT + " is missing. Start the benchmark with mvn -Pbenchmark");
            }
            entries.replaceAll(
                    entry -> new File(entry).getName().startsWith("kafka-clients-") ? OLD_CLIENT.toString() : entry);
        }
        return String.join(File.pathSeparator, entries);
    }

    Progress.Result run(Workload workload) {
        requests.println(workload.name());
        try {
            for (String line = answers.readLine(); line != null; line = answers.readLine()) {
                if (line.startsWith(RESULT)) {
                    return JsonMapper.shared().readValue(line.substring(RESULT.length()), Progress.Result.class);
                }
                System.out.println(line);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        throw new IllegalStateException("The JVM of " + workload.name() + " ended with status "
                + process.onExit().join().exitValue());
    }

    @Override
    public void close() {
        requests.close();
        process.onExit().join();
    }

    public static void main(String[] args) throws IOException {
        Benchmark.exitOnFailure();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        Setup setup = JsonMapper.shared().readValue(input.readLine(), Setup.class);
        Profile.enabled = setup.profile();
        Profile.watchServers(setup.brokerPid(), setup.postgresPid());
        try (Servers servers = new Servers(setup.bootstrap(), setup::database)) {
            Workloads workloads = new Workloads(servers, setup.records());
            input.lines()
                    .forEach(name -> System.out.println(
                            RESULT + JsonMapper.shared().writeValueAsString(workloads.runHere(name))));
        }
        System.exit(0);
    }
}
