package io.messagingfailure.local;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;
import org.jspecify.annotations.Nullable;

/** A real single-node Kafka broker in this JVM. It listens on 127.0.0.1 only, and is tuned to answer quickly. */
public final class LocalKafka implements AutoCloseable {

    private static final String HOST = "127.0.0.1";

    private static final String SETTINGS = """
            process.roles=broker,controller
            node.id=1
            controller.listener.names=CONTROLLER
            listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
            controller.quorum.election.timeout.ms=200
            broker.heartbeat.interval.ms=250
            num.network.threads=2
            num.io.threads=4
            background.threads=2
            offsets.topic.num.partitions=1
            offsets.topic.replication.factor=1
            transaction.state.log.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            share.coordinator.state.topic.num.partitions=1
            share.coordinator.state.topic.replication.factor=1
            share.coordinator.state.topic.min.isr=1
            group.coordinator.threads=1
            group.initial.rebalance.delay.ms=0
            group.min.session.timeout.ms=500
            group.consumer.min.session.timeout.ms=500
            group.consumer.session.timeout.ms=6000
            group.consumer.min.heartbeat.interval.ms=50
            group.consumer.heartbeat.interval.ms=200
            group.consumer.assignment.interval.ms=0
            log.cleaner.dedupe.buffer.size=2097152
            log.index.size.max.bytes=1048576
            message.max.bytes=8388608
            replica.fetch.max.bytes=8388608
            """;

    private final Path directory;
    private final boolean temporary;
    private final int port;
    private final Properties settings = new Properties();
    private @Nullable KafkaRaftServer server;

    private LocalKafka(Path directory, boolean temporary, int port, Map<String, String> extra) throws IOException {
        this.directory = directory.toAbsolutePath();
        this.temporary = temporary;
        InetAddress loopback = InetAddress.getLoopbackAddress();
        int controllerPort;
        try (ServerSocket broker = new ServerSocket(port, 1, loopback);
                ServerSocket controller = new ServerSocket(0, 1, loopback)) {
            this.port = broker.getLocalPort();
            controllerPort = controller.getLocalPort();
        }
        String controller = HOST + ":" + controllerPort;
        settings.load(new StringReader(SETTINGS));
        settings.put("log.dirs", this.directory.toString());
        settings.put("listeners", "PLAINTEXT://" + bootstrapServers() + ",CONTROLLER://" + controller);
        settings.put("advertised.listeners", settings.get("listeners"));
        settings.put("controller.quorum.voters", "1@" + controller);
        settings.putAll(extra);
    }

    /** Starts a broker on a free port and a temporary directory, which {@link #close()} deletes. */
    public static LocalKafka start() {
        return start(Map.of());
    }

    /** Like {@link #start()}, with further broker properties. */
    public static LocalKafka start(Map<String, String> properties) {
        try {
            return start(Files.createTempDirectory("local-kafka"), true, 0, properties);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts a broker whose data stays in {@code directory}. Port 0 picks a free one. */
    public static LocalKafka start(Path directory, int port) {
        return start(directory, port, Map.of());
    }

    /** Like {@link #start(Path, int)}, with further broker properties. */
    public static LocalKafka start(Path directory, int port, Map<String, String> properties) {
        return start(directory, false, port, properties);
    }

    private static LocalKafka start(Path directory, boolean temporary, int port, Map<String, String> properties) {
        try {
            LocalKafka kafka = new LocalKafka(directory, temporary, port, properties);
            kafka.format();
            kafka.startAgain();
            return kafka;
        } catch (Exception e) {
            throw new IllegalStateException(
                    "Cannot start Kafka on %s:%d with its data in %s: %s".formatted(HOST, port, directory, e), e);
        }
    }

    /**
     * Runs a broker until the process ends, and prints a line once it is ready.
     *
     * @param args the directory, the port, and any broker properties as {@code name=value}
     */
    public static void main(String[] args) throws InterruptedException {
        if (args.length < 2
                || !args[1].matches("\\d{1,5}")
                || !Arrays.stream(args).skip(2).allMatch(arg -> arg.contains("="))) {
            System.err.println("Usage: LocalKafka DIRECTORY PORT [NAME=VALUE]...");
            System.exit(2);
        }
        Map<String, String> properties =
                Utils.parseMap(String.join("\n", List.of(args).subList(2, args.length)), "=", "\n");
        LocalKafka kafka = start(Path.of(args[0]), Integer.parseInt(args[1]), properties);
        Runtime.getRuntime().addShutdownHook(new Thread(kafka::close));
        System.out.println("Kafka is ready on " + kafka.bootstrapServers());
        Thread.currentThread().join();
    }

    private void format() throws Exception {
        new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
                .setNodeId(Integer.parseInt(settings.getProperty("node.id")))
                .setClusterId(clusterId())
                .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                .setControllerListenerName("CONTROLLER")
                .addDirectory(directory.toString())
                .setMetadataLogDirectory(directory.toString())
                .setIgnoreFormatted(true)
                .run();
    }

    /** A directory is a cluster of its own unless {@code cluster.id} is set, and stays in it through restarts. */
    private String clusterId() throws IOException {
        Path meta = directory.resolve("meta.properties");
        return Files.exists(meta)
                ? Utils.loadProps(meta.toString()).getProperty("cluster.id")
                : settings.getProperty("cluster.id", Uuid.randomUuid().toString());
    }

    /** The value for {@code bootstrap.servers}. */
    public String bootstrapServers() {
        return HOST + ":" + port;
    }

    /** Starts a stopped broker on the same ports and data. */
    public synchronized void startAgain() {
        if (server == null) {
            KafkaRaftServer starting = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
            try {
                starting.startup();
            } catch (RuntimeException e) {
                starting.shutdown();
                throw e;
            }
            server = starting;
        }
    }

    /** Stops the broker and keeps its data. */
    public synchronized void stop() {
        if (server != null) {
            server.shutdown();
            server.awaitShutdown();
            server = null;
        }
    }

    /** Creates a topic unless it exists, and waits until its partitions are served. */
    public void createTopic(String name, int partitions) {
        createTopic(name, partitions, Map.of());
    }

    /** Like {@link #createTopic(String, int)}, with topic properties. */
    public void createTopic(String name, int partitions, Map<String, String> configs) {
        new Topics(bootstrapServers()).create(name, partitions, configs);
    }

    /** Deletes a topic if it exists, and waits until it is gone. */
    public void deleteTopic(String name) {
        new Topics(bootstrapServers()).delete(name);
    }

    /** Stops the broker, and deletes its data if the directory is temporary. */
    @Override
    public void close() {
        stop();
        if (temporary) {
            try {
                Utils.delete(directory.toFile());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
