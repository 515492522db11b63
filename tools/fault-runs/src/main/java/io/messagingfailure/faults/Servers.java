package io.messagingfailure.faults;

import static java.time.Duration.ofSeconds;

import io.messagingfailure.local.DatabaseServer;
import io.messagingfailure.local.LocalDatabase;
import io.messagingfailure.local.LocalKafka;
import io.messagingfailure.local.LocalMariaDb;
import io.messagingfailure.local.LocalPostgres;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;

/** The broker and the database server of a run, and the directory for its logs. They last until the JVM ends. */
record Servers(LocalKafka kafka, Admin admin, DatabaseServer database, boolean mySqlDriver, Path directory) {

    /** Kafka's session timeout with either group protocol. */
    static final Duration SESSION = ofSeconds(3);

    static Servers start(String database, Path directory) {
        CompletableFuture<DatabaseServer> starting = CompletableFuture.supplyAsync(
                () -> database.equals("postgresql") ? LocalPostgres.start() : LocalMariaDb.start());
        LocalKafka kafka =
                LocalKafka.start(Map.of("group.consumer.session.timeout.ms", String.valueOf(SESSION.toMillis())));
        Runtime.getRuntime().addShutdownHook(new Thread(kafka::close));
        Admin admin = Admin.create(Map.of("bootstrap.servers", kafka.bootstrapServers()));
        return new Servers(kafka, admin, starting.join(), database.equals("mysql-driver"), directory);
    }

    LocalDatabase createDatabase() {
        LocalDatabase created = database.createDatabase();
        String url = mySqlDriver ? created.url().replace("jdbc:mariadb:", "jdbc:mysql:") : created.url();
        return new LocalDatabase(url, created.user(), created.password());
    }
}
