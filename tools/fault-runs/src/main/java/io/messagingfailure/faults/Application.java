package io.messagingfailure.faults;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.faults.app.EffectLog;
import io.messagingfailure.faults.app.Gauge;
import io.messagingfailure.faults.app.OrderApplication;
import io.messagingfailure.local.Signal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One instance of the application, in a child process that can be started again and again. */
final class Application implements AutoCloseable {

    static final Path JAR = Path.of(System.getProperty("java.class.path")).toAbsolutePath();

    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    /** For a JVM that starts quickly. */
    static final List<String> QUICK = List.of("-XX:SharedArchiveFile=" + ClassArchive.FILE, "-XX:+UseSerialGC");

    private final String name;
    private final EffectLog effects;
    private final Gauge.All gauges;
    private final ProcessBuilder builder;
    private @Nullable Process process;
    private int starts;
    private boolean frozen;
    private boolean stopping;
    private boolean closed;

    Application(String name, Path directory, EffectLog effects, List<String> jvmOptions, List<String> properties)
            throws IOException {
        Path gaugeFiles = Files.createDirectories(directory.resolve(name + "-gauges"));
        List<String> command = new ArrayList<>();
        command.add(JAVA);
        command.addAll(List.of("-Xms256m", "-Xmx256m", "-XX:+ExitOnOutOfMemoryError", "-XX:TieredStopAtLevel=1"));
        command.addAll(jvmOptions);
        command.addAll(List.of("-XX:-UsePerfData", "-cp", JAR.toString(), OrderApplication.class.getName()));
        command.addAll(List.of("--trial.gauges=" + gaugeFiles.toUri(), "--trial.instance=" + name));
        command.add("--spring.kafka.consumer.client-id=" + name);
        properties.forEach(property -> command.add("--" + property));
        this.name = name;
        this.effects = effects;
        this.gauges = Gauge.All.in(gaugeFiles);
        this.builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(
                        Redirect.appendTo(directory.resolve(name + ".log").toFile()));
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    String name() {
        return name;
    }

    Gauge.All gauges() {
        return gauges;
    }

    synchronized int starts() {
        return starts;
    }

    synchronized void start() {
        if (closed) {
            throw new IllegalStateException("The run is ending");
        }
        effects.noteDead(name);
        stopping = false;
        gauges.started().set(0);
        gauges.inTransaction().set(0);
        gauges.lastCallAt().set(0);
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        starts++;
    }

    synchronized boolean isProcess(long pid) {
        return process != null && process.pid() == pid;
    }

    synchronized boolean isAlive() {
        return process != null && process.isAlive();
    }

    /** Whether it was told to stop, and has not been started since. */
    synchronized boolean isStopping() {
        return stopping;
    }

    synchronized void requireAlive() {
        if (!isAlive()) {
            throw new RunFailedException(name + " ended by itself with status "
                    + requireNonNull(process).exitValue());
        }
    }

    synchronized void freeze() {
        Signal.STOP.send(requireNonNull(process).pid());
        frozen = true;
    }

    synchronized void thaw() {
        if (frozen && isAlive()) {
            Signal.CONT.send(requireNonNull(process).pid());
        }
        frozen = false;
    }

    /** Sends SIGKILL and waits for the end. */
    synchronized void kill() {
        if (process != null) {
            process.toHandle().destroyForcibly();
            process.onExit().join();
        }
    }

    /** Sends SIGTERM. Unlike {@link Process#destroy()}, this leaves the child's standard input open. */
    synchronized void beginStop() {
        stopping = true;
        if (process != null) {
            process.toHandle().destroy();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        try {
            thaw();
        } finally {
            kill();
        }
    }
}
