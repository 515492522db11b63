package io.messagingfailure.local;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Utils;

/**
 * Three Kafka brokers on loopback, each in a process of its own, and their controller in this JVM. Every partition has
 * three replicas, and a write needs two. The servers last until the JVM ends.
 */
public final class ReplicatedKafka {

    /** The brokers' node ids. */
    public static final List<Integer> BROKERS = List.of(1, 2, 3);

    private static final String HOST = "127.0.0.1:";

    private final Path data;
    private final Map<Integer, ProcessBuilder> commands = new HashMap<>();
    private final Map<Integer, Process> processes = new HashMap<>();
    private final List<Integer> ports = new ArrayList<>();
    private final List<Route> routes = new ArrayList<>();
    private final LocalKafka controller;
    private boolean closed;

    /** Below the ports that the system hands out, so that nobody gets those of a broker while it is down. */
    private int lastPort = 10_000 + new Random().nextInt(20_000);

    /** One way to the brokers, with a proxy before each. A client that starts on a route stays on it. */
    public record Route(List<LocalProxy> proxies) {

        public String bootstrapServers() {
            return addresses(proxies.stream().map(LocalProxy::port).toList());
        }
    }

    private ReplicatedKafka(int routeCount, Map<String, String> extra, List<String> jvmOptions, Path logs)
            throws IOException {
        data = Files.createTempDirectory("replicated-kafka");
        String quorum = HOST + freePort();
        Map<String, String> shared = new HashMap<>(Map.of(
                "cluster.id", Uuid.randomUuid().toString(),
                "controller.quorum.voters", "0@" + quorum,
                "default.replication.factor", "3",
                "offsets.topic.replication.factor", "3",
                "min.insync.replicas", "2",
                "broker.session.timeout.ms", "2000",
                "replica.fetch.backoff.ms", "100",
                "num.network.threads", "1"));
        shared.putAll(extra);
        for (int i = 0; i < routeCount; i++) {
            routes.add(new Route(new ArrayList<>()));
        }
        for (int id : BROKERS) {
            List<String> command = new ArrayList<>();
            command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
            command.addAll(jvmOptions);
            command.addAll(List.of("-cp", System.getProperty("java.class.path"), Broker.class.getName()));
            command.add(data.resolve("broker" + id).toString());
            shared.forEach((name, value) -> command.add(name + "=" + value));
            command.addAll(List.of("process.roles=broker", "node.id=" + id));
            command.addAll(openListeners());
            commands.put(
                    id,
                    new ProcessBuilder(command)
                            .redirectErrorStream(true)
                            .redirectOutput(Redirect.appendTo(
                                    logs.resolve("broker" + id + ".log").toFile())));
        }
        shared.putAll(Map.of("process.roles", "controller", "node.id", "0"));
        shared.putAll(Map.of("listeners", "CONTROLLER://" + quorum, "advertised.listeners", "CONTROLLER://" + quorum));
        controller = LocalKafka.start(shared);
    }

    /**
     * Starts the servers, and returns before the brokers are ready.
     *
     * @param properties further properties of every server
     * @param jvmOptions for the brokers' processes
     * @param logs the directory for what those print
     */
    public static ReplicatedKafka start(
            int routes, Map<String, String> properties, List<String> jvmOptions, Path logs) {
        try {
            ReplicatedKafka kafka = new ReplicatedKafka(routes, properties, jvmOptions, logs);
            Runtime.getRuntime().addShutdownHook(new Thread(kafka::close));
            BROKERS.forEach(kafka::startAgain);
            return kafka;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The value for {@code bootstrap.servers} that goes through no proxy. */
    public String bootstrapServers() {
        return addresses(ports);
    }

    public Route route(int index) {
        return routes.get(index);
    }

    /** Creates a topic unless it exists, and waits until its partitions are served. All brokers must be ready. */
    public void createTopic(String name, int partitions) {
        new Topics(bootstrapServers()).create(name, partitions, Map.of());
    }

    /** Sends SIGKILL to a broker and waits for its end. */
    public synchronized void kill(int broker) {
        Process process = processes.remove(broker);
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    /** Starts a killed broker on the same ports and data, and returns before it is ready. */
    public synchronized void startAgain(int broker) {
        ProcessBuilder command = commands.get(broker);
        if (command == null || closed || processes.containsKey(broker)) {
            throw new IllegalStateException("Broker " + broker + " cannot be started now");
        }
        try {
            processes.put(broker, command.start());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A broker answers with the addresses of the listener that was asked, so each route has its own. */
    private List<String> openListeners() throws IOException {
        int direct = freePort();
        ports.add(direct);
        StringBuilder bound = new StringBuilder("listeners=PLAINTEXT://" + HOST + direct);
        StringBuilder advertised = new StringBuilder("advertised." + bound);
        StringBuilder protocols =
                new StringBuilder("listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT");
        for (int i = 0; i < routes.size(); i++) {
            int port = freePort();
            LocalProxy proxy = LocalProxy.to(port);
            routes.get(i).proxies().add(proxy);
            bound.append(",ROUTE" + i + "://" + HOST + port);
            advertised.append(",ROUTE" + i + "://" + HOST + proxy.port());
            protocols.append(",ROUTE" + i + ":PLAINTEXT");
        }
        return List.of(bound.toString(), advertised.toString(), protocols.toString());
    }

    private int freePort() throws IOException {
        while (true) {
            try (ServerSocket socket = new ServerSocket(++lastPort, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (BindException e) {
                // It is taken, so the next is tried.
            }
        }
    }

    private static String addresses(List<Integer> ports) {
        return ports.stream().map(port -> HOST + port).collect(Collectors.joining(","));
    }

    private synchronized void close() {
        closed = true;
        BROKERS.forEach(this::kill);
        controller.close();
        try {
            Utils.delete(data.toFile());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A broker's process. It ends when its input does, and that happens however the JVM that started it ends. */
    static final class Broker {

        private Broker() {}

        /** Takes the directory, and then the properties as {@code name=value}. */
        public static void main(String[] args) throws IOException {
            String properties = String.join("\n", List.of(args).subList(1, args.length));
            LocalKafka.start(Path.of(args[0]), 0, Utils.parseMap(properties, "=", "\n"));
            System.in.transferTo(OutputStream.nullOutputStream());
            Runtime.getRuntime().halt(0);
        }
    }
}
