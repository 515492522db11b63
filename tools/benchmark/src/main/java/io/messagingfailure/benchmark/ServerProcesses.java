package io.messagingfailure.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.messagingfailure.local.InstalledPostgres;
import io.messagingfailure.local.LocalKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.util.FileSystemUtils;

/** A broker in a process of its own and PostgreSQL with fsync on, both on loopback. */
final class ServerProcesses implements AutoCloseable {

    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private final Path directory = Files.createTempDirectory("benchmark-kafka");
    private final Process broker;
    private final InstalledPostgres postgres;
    private final String bootstrap;

    ServerProcesses() throws IOException {
        broker = new ProcessBuilder(
                        JAVA,
                        "-Xms512m",
                        "-Xmx512m",
                        "-Dlog=broker",
                        "-cp",
                        System.getProperty("java.class.path"),
                        LocalKafka.class.getName(),
                        directory.toString(),
                        "0",
                        "group.initial.rebalance.delay.ms=200")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(broker::destroyForcibly));
        postgres = InstalledPostgres.start();
        Profile.watchServers(broker.pid(), postgres.pid());
        String ready = broker.inputReader(UTF_8)
                .lines()
                .filter(line -> line.startsWith("Kafka is ready"))
                .findFirst()
                .orElseThrow();
        bootstrap = ready.substring(ready.lastIndexOf(' ') + 1);
    }

    Servers connect() {
        return new Servers(bootstrap, postgres::createDatabase);
    }

    Fork fork(Workload.Jvm jvm, int records) {
        return new Fork(
                jvm,
                new Fork.Setup(
                        bootstrap, postgres.createDatabase(), broker.pid(), postgres.pid(), records, Profile.enabled));
    }

    @Override
    public void close() throws IOException {
        broker.destroyForcibly().onExit().join();
        postgres.close();
        FileSystemUtils.deleteRecursively(directory);
    }
}
