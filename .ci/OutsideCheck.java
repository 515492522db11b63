import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.messagingfailure.local.LocalDatabase;
import io.messagingfailure.local.LocalKafka;
import io.messagingfailure.local.LocalPostgres;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Runs one broker and one PostgreSQL, and audits each build of the outside application against them. */
public final class OutsideCheck {

    private static final String TOPIC = "payments";
    private static final int RECORDS = 10_000;
    private static final int POISON = RECORDS / 100;

    private record Run(String label, boolean web, String java, Path jar) {}

    /** Takes four arguments for each run: its label, {@code web} or {@code plain}, the java command and the jar. */
    public static void main(String[] args) throws Exception {
        try (LocalKafka kafka = LocalKafka.start();
                LocalPostgres postgres = LocalPostgres.start()) {
            send(kafka);
            for (int i = 0; i < args.length; i += 4) {
                Run run = new Run(args[i], args[i + 1].equals("web"), args[i + 2], Path.of(args[i + 3]));
                check(run, kafka, postgres.createDatabase());
            }
        }
    }

    private static void send(LocalKafka kafka) {
        kafka.createTopic(TOPIC, 4);
        Map<String, Object> settings = Map.of("bootstrap.servers", kafka.bootstrapServers());
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            for (int id = 0; id < RECORDS; id++) {
                String json = "{\"id\":%d,\"cents\":%d}".formatted(id, id % 100 == 7 ? -1 : 250);
                producer.send(new ProducerRecord<>(TOPIC, "account-" + id % 997, json));
            }
        }
    }

    private static void check(Run run, LocalKafka kafka, LocalDatabase database) throws Exception {
        int port = freePort();
        Path log = run.jar().resolveSibling("application.log");
        Process application = new ProcessBuilder(
                        run.java(),
                        "-XX:TieredStopAtLevel=1",
                        "-jar",
                        run.jar().toString(),
                        "--server.port=" + port,
                        "--spring.kafka.bootstrap-servers=" + kafka.bootstrapServers(),
                        "--spring.kafka.consumer.group-id=" + UUID.randomUUID(),
                        "--spring.datasource.url=" + database.url(),
                        "--spring.datasource.username=" + database.user())
                .directory(run.jar().getParent().toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try (Connection sql = DriverManager.getConnection(database.url(), database.user(), database.password())) {
            awaitAllSettled(application, log, sql);
            if (run.web()) {
                JsonNode counts = get("http://127.0.0.1:" + port + "/actuator/deadletters");
                expect("the endpoint's total", POISON, counts.path("total").asLong());
                expect(
                        "the handler's count",
                        POISON,
                        counts.at("/handlers/payments/deadLetters").asLong());
            }
            application.destroy();
            if (!application.waitFor(30, TimeUnit.SECONDS)) {
                throw new AssertionError("The application did not shut down");
            }
            audit(sql);
            System.out.printf(
                    "%s, %s: %d applied, %d dead letters%n",
                    run.label(),
                    run.web() ? "with the endpoint" : "without web and actuator",
                    RECORDS - POISON,
                    POISON);
        } catch (Exception | AssertionError e) {
            System.err.println(Files.readString(log));
            throw new AssertionError(run + " failed. Its log is above.", e);
        } finally {
            application.destroyForcibly();
        }
    }

    private static void awaitAllSettled(Process application, Path log, Connection sql) throws Exception {
        Instant deadline = Instant.now().plusSeconds(90);
        String settled = "select (select count(*) from applied) + (select count(*) from messaging_dead_letter)";
        while (!Files.readString(log).contains("Started OutsideApplication") || count(sql, settled) < RECORDS) {
            if (application.waitFor(100, TimeUnit.MILLISECONDS)) {
                throw new AssertionError("The application exited with " + application.exitValue());
            }
            if (Instant.now().isAfter(deadline)) {
                throw new AssertionError("The application did not settle all records in time");
            }
        }
    }

    private static void audit(Connection sql) throws SQLException {
        expect("applied rows", RECORDS - POISON, count(sql, "select count(*) from applied"));
        expect(
                "healthy records applied",
                RECORDS - POISON,
                count(sql, "select count(distinct id) from applied where id % 100 <> 7"));
        expect("dead letters", POISON, count(sql, "select count(*) from messaging_dead_letter"));
        expect("inbox rows", 0, count(sql, "select count(*) from messaging_inbox"));
    }

    private static void expect(String what, long expected, long actual) {
        if (actual != expected) {
            throw new AssertionError("Expected " + expected + " for " + what + ", but found " + actual);
        }
    }

    private static long count(Connection sql, String query) throws SQLException {
        try (Statement statement = sql.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            return row.getLong(1);
        }
    }

    private static JsonNode get(String url) throws IOException {
        var connection = URI.create(url).toURL().openConnection();
        connection.setReadTimeout(30_000);
        try (InputStream body = connection.getInputStream()) {
            return new ObjectMapper().readTree(body);
        }
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
