package io.messagingfailure.faults;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.local.DatabaseServer;
import io.messagingfailure.local.LocalDatabase;
import io.messagingfailure.local.LocalKafka;
import io.messagingfailure.local.LocalMariaDb;
import io.messagingfailure.local.LocalPostgres;
import io.messagingfailure.local.ReplicatedKafka;
import io.messagingfailure.local.ReplicatedPostgres;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;

/** The brokers and the database servers of a run, and the directory for its logs. They last until the JVM ends. */
sealed interface Servers {

    /** Kafka's session timeout with either group protocol. */
    Duration SESSION = ofSeconds(3);

    static Servers start(Options options, Path directory) {
        Map<String, String> properties =
                Map.of("group.consumer.session.timeout.ms", String.valueOf(SESSION.toMillis()));
        return options.replicated()
                ? Replicated.start(properties, directory)
                : Single.start(options.database(), properties, directory);
    }

    Path directory();

    Admin admin();

    String bootstrapServers();

    void createTopic(String name, int partitions);

    LocalDatabase createDatabase();

    private static Admin connect(String bootstrapServers) {
        return Admin.create(Map.of("bootstrap.servers", bootstrapServers));
    }

    /** One broker in this JVM, and one database server. */
    record Single(LocalKafka kafka, Admin admin, DatabaseServer database, boolean mySqlDriver, Path directory)
            implements Servers {

        private static Single start(String database, Map<String, String> properties, Path directory) {
            CompletableFuture<DatabaseServer> starting = CompletableFuture.supplyAsync(
                    () -> database.equals("postgresql") ? LocalPostgres.start() : LocalMariaDb.start());
            LocalKafka kafka = LocalKafka.start(properties);
            Runtime.getRuntime().addShutdownHook(new Thread(kafka::close));
            Admin admin = connect(kafka.bootstrapServers());
            return new Single(kafka, admin, starting.join(), database.equals("mysql-driver"), directory);
        }

        @Override
        public String bootstrapServers() {
            return kafka.bootstrapServers();
        }

        @Override
        public void createTopic(String name, int partitions) {
            kafka.createTopic(name, partitions);
        }

        @Override
        public LocalDatabase createDatabase() {
            LocalDatabase created = database.createDatabase();
            String url = mySqlDriver ? created.url().replace("jdbc:mariadb:", "jdbc:mysql:") : created.url();
            return new LocalDatabase(url, created.user(), created.password());
        }
    }

    /** Three brokers, with a route to them for each instance of a fault run, and PostgreSQL with a replica. */
    record Replicated(ReplicatedKafka kafka, Admin admin, ReplicatedPostgres database, Path directory)
            implements Servers {

        private static Replicated start(Map<String, String> properties, Path directory) {
            CompletableFuture<ReplicatedPostgres> starting = CompletableFuture.supplyAsync(ReplicatedPostgres::start);
            List<String> jvm = List.of(
                    "-Xms256m",
                    "-Xmx512m",
                    "-XX:TieredStopAtLevel=1",
                    "-XX:+UseSerialGC",
                    "-XX:-UsePerfData",
                    "-Dlogback.configurationFile=logback-servers.xml",
                    "-Drun.directory=" + directory);
            ReplicatedKafka kafka = ReplicatedKafka.start(FaultRun.INSTANCES, properties, jvm, directory);
            Admin admin = connect(kafka.bootstrapServers());
            Progress.await(
                    "the brokers to start",
                    ofMillis(200),
                    () -> admin.describeCluster()
                            .nodes()
                            .toCompletionStage()
                            .handle((nodes, unanswered) ->
                                    nodes != null && nodes.size() == ReplicatedKafka.BROKERS.size())
                            .toCompletableFuture()
                            .join());
            return new Replicated(kafka, admin, starting.join(), directory);
        }

        @Override
        public String bootstrapServers() {
            return kafka.bootstrapServers();
        }

        @Override
        public void createTopic(String name, int partitions) {
            kafka.createTopic(name, partitions);
        }

        @Override
        public LocalDatabase createDatabase() {
            return database.createDatabase();
        }
    }
}
