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
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Runs one broker and one PostgreSQL, and audits the builds of the outside application against them. */
public final class OutsideCheck {

    private static final Map<String, Integer> RECORDS = Map.of("payments", 10_000, "refunds", 1_000);
    private static final int DEAD_LETTERS = 110;
    private static final int PARTITIONS = 4;
    private static final int ACCOUNTS = 197;

    private final LocalKafka kafka;
    private final LocalDatabase database;
    private final String group = UUID.randomUUID().toString();
    private final String receipts = "receipts-" + group;

    private OutsideCheck(LocalKafka kafka, LocalDatabase database) {
        this.kafka = kafka;
        this.database = database;
        kafka.createTopic(receipts, 1);
    }

    /** Takes the folder of the builds, and then any number of {@code kill FIRST SECOND} and {@code refuse BUILD TEXT}. */
    public static void main(String[] args) throws Exception {
        Path builds = Path.of(args[0]);
        try (LocalKafka kafka = LocalKafka.start();
                LocalPostgres postgres = LocalPostgres.start()) {
            send(kafka);
            for (int i = 1; i < args.length; i += 3) {
                OutsideCheck check = new OutsideCheck(kafka, postgres.createDatabase());
                if (args[i].equals("refuse")) {
                    check.isRefused(builds.resolve(args[i + 1]), args[i + 2]);
                } else {
                    check.survivesAKill(builds.resolve(args[i + 1]), builds.resolve(args[i + 2]));
                }
            }
        }
    }

    /** The payments' logs end in an aborted transaction, which each version of the client has to be seen to pass. */
    private static void send(LocalKafka kafka) {
        RECORDS.keySet().forEach(topic -> kafka.createTopic(topic, PARTITIONS));
        Map<String, Object> settings =
                Map.of("bootstrap.servers", kafka.bootstrapServers(), "transactional.id", "check");
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            producer.initTransactions();
            producer.beginTransaction();
            for (int id = 0; id < RECORDS.get("payments"); id++) {
                producer.send(new ProducerRecord<>("payments", "account-" + id % ACCOUNTS, payment(id)));
            }
            for (int id = 0; id < RECORDS.get("refunds"); id++) {
                producer.send(new ProducerRecord<>("refunds", "account-" + id % ACCOUNTS, String.valueOf(id)));
            }
            producer.commitTransaction();
            producer.beginTransaction();
            for (int partition = 0; partition < PARTITIONS; partition++) {
                producer.send(new ProducerRecord<>("payments", partition, "aborted", payment(1)));
            }
            producer.flush();
            producer.abortTransaction();
        }
    }

    private static String payment(int id) {
        return "{\"payment_id\":%d,\"cents\":%d,\"paid_at\":\"2026-03-01T00:30:00Z\"}"
                .formatted(id, id % 100 == 7 ? -1 : 250);
    }

    private void isRefused(Path build, String sentence) throws Exception {
        new Application(build, false).inspect(application -> {
            if (!application.process.waitFor(60, TimeUnit.SECONDS)
                    || !application.hasLogged(sentence)
                    || application.hasLogged("\tat ")) {
                throw new AssertionError("Expected it to end with no stack trace, saying: " + sentence);
            }
        });
        System.out.println(build.getFileName() + ": " + sentence);
    }

    private void survivesAKill(Path first, Path second) throws Exception {
        try (Connection sql = DriverManager.getConnection(database.url(), database.user(), database.password())) {
            new Application(first, true).inspect(doomed -> {
                doomed.await(
                        "both calls to hang",
                        () -> doomed.hasLogged("Hanging in payments") && doomed.hasLogged("Hanging in refunds"));
                expect("topics with rows waiting", 2, count(sql, "select count(distinct topic) from messaging_inbox"));
            });
            long waiting = count(sql, "select count(*) from messaging_inbox");
            new Application(second, false).inspect(successor -> {
                String open =
                        "select (select count(*) from messaging_inbox) + (select count(*) from messaging_outgoing)";
                successor.await("its start", () -> successor.hasLogged("Started OutsideApplication"));
                try (var consumer = consumer()) {
                    successor.await("the group to reach the end of the payments", () -> hasNoLag(consumer));
                }
                successor.await("the last refund", () -> count(sql, "select count(distinct id) from refunds") == 990);
                successor.await(
                        "the waiting rows",
                        () -> count(sql, open) == 0
                                && count(sql, "select count(*) from messaging_dead_letter") >= DEAD_LETTERS);
                if (Files.exists(second.resolve("web"))) {
                    auditActuator("http://127.0.0.1:" + successor.port + "/actuator/");
                }
                successor.process.destroy();
                if (!successor.process.waitFor(30, TimeUnit.SECONDS)) {
                    throw new AssertionError("The application did not shut down");
                }
                auditTables(sql);
                auditReceipts();
            });
            System.out.printf(
                    "%s was killed with %d rows waiting, and %s went on: each message took effect once, in key order%n",
                    first.getFileName(), waiting, second.getFileName());
        }
    }

    private KafkaConsumer<String, String> consumer() {
        return new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        kafka.bootstrapServers(),
                        "group.id",
                        group,
                        "enable.auto.commit",
                        false,
                        "auto.offset.reset",
                        "earliest"),
                new StringDeserializer(),
                new StringDeserializer());
    }

    private static boolean hasNoLag(KafkaConsumer<?, ?> consumer) {
        var ends = consumer.endOffsets(IntStream.range(0, PARTITIONS)
                .mapToObj(partition -> new TopicPartition("payments", partition))
                .toList());
        var committed = consumer.committed(ends.keySet());
        return ends.keySet().stream()
                .allMatch(partition -> committed.get(partition) != null
                        && committed.get(partition).offset() == ends.get(partition));
    }

    private static void auditActuator(String url) throws IOException {
        JsonNode counts = get(url + "deadletters");
        expect("the endpoint's total", DEAD_LETTERS, counts.path("total").asLong());
        expect(
                "the listener's count",
                10,
                counts.at("/handlers/refunds/deadLetters").asLong());
        expect(
                "the handlers in the health",
                2,
                get(url + "health/messaging").path("details").size());
    }

    private static void auditTables(Connection sql) throws SQLException {
        for (String table : RECORDS.keySet()) {
            int healthy = RECORDS.get(table) / 100 * 99;
            expect("rows in " + table, healthy, count(sql, "select count(*) from " + table));
            expect(
                    "healthy " + table,
                    healthy,
                    count(sql, "select count(distinct id) from " + table + " where id % 100 <> 7"));
            String previous = "select id, lag(id) over (partition by id % " + ACCOUNTS
                    + " order by turn) as previous from " + table;
            expect(
                    table + " out of order",
                    0,
                    count(sql, "select count(*) from (" + previous + ") as turns where previous > id"));
        }
        expect("dead letters", DEAD_LETTERS, count(sql, "select count(*) from messaging_dead_letter"));
    }

    /** The outbox may repeat a record, so only distinct ones count. */
    private void auditReceipts() {
        Set<String> missing = new HashSet<>();
        IntStream.range(0, RECORDS.get("payments") / 100).forEach(hundreds -> missing.add(payment(hundreds * 100)));
        Instant deadline = Instant.now().plusSeconds(30);
        try (var consumer = consumer()) {
            consumer.assign(List.of(new TopicPartition(receipts, 0)));
            while (!missing.isEmpty() && Instant.now().isBefore(deadline)) {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> missing.remove(record.value()));
            }
        }
        expect("receipts that are missing or not in the application's JSON", 0, missing.size());
    }

    private interface Inspection {
        void of(Application application) throws Exception;
    }

    /** One process of one build. */
    private final class Application {

        private final Path log;
        private final int port = freePort();
        private final Process process;

        Application(Path build, boolean doomed) throws IOException {
            log = build.resolve("application.log");
            process = new ProcessBuilder(
                            build.resolve("jdk/bin/java").toString(),
                            "-XX:TieredStopAtLevel=1",
                            "-XX:+UseSerialGC",
                            "-jar",
                            "target/outside-app.jar",
                            "--doomed=" + doomed,
                            "--receipts=" + receipts,
                            "--server.port=" + port,
                            "--spring.kafka.bootstrap-servers=" + kafka.bootstrapServers(),
                            "--spring.kafka.consumer.group-id=" + group,
                            "--spring.datasource.url=" + database.url(),
                            "--spring.datasource.username=" + database.user())
                    .directory(build.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
        }

        /** Kills the process afterwards, if it still runs. */
        void inspect(Inspection inspection) throws Exception {
            try {
                inspection.of(this);
            } catch (Exception | AssertionError e) {
                System.err.println(Files.readString(log));
                throw new AssertionError(log.getParent().getFileName() + " failed. Its log is above.", e);
            } finally {
                process.destroyForcibly().waitFor();
            }
        }

        boolean hasLogged(String text) throws IOException {
            return Files.readString(log).contains(text);
        }

        void await(String what, Callable<Boolean> condition) throws Exception {
            Instant deadline = Instant.now().plusSeconds(90);
            while (!condition.call()) {
                if (process.waitFor(100, TimeUnit.MILLISECONDS)) {
                    throw new AssertionError("The application exited with " + process.exitValue());
                }
                if (Instant.now().isAfter(deadline)) {
                    throw new AssertionError("Gave up waiting for " + what);
                }
            }
        }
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
