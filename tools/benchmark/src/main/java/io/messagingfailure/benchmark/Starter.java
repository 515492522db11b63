package io.messagingfailure.benchmark;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.benchmark.OrderHandler.Trouble;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Selection;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;

/** The starter, with its defaults apart from retries, which are off unless a run turns them on. */
final class Starter {

    private static final int WAITING_ROWS = 50_000;
    private static final String DEAD_LETTER_IDS =
            "select (convert_from(record_value, 'UTF8')::json ->> 'id')::int from messaging_dead_letter";

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Application {}

    private final Servers servers;
    private final Sink sink;
    private final Map<String, Sink> full = new HashMap<>();

    Starter(Servers servers, Sink sink) {
        this.servers = servers;
        this.sink = sink;
    }

    OrderHandler handler(Trouble trouble, int oneIn) {
        return new OrderHandler(sink, new Progress(), trouble, oneIn);
    }

    Progress.Result run(Topic topic, OrderHandler handler, String... properties) {
        return run(topic, handler, () -> {}, properties);
    }

    Progress.Result run(Topic topic, OrderHandler handler, Runnable meanwhile, String... properties) {
        long poison = Progress.picked(topic, handler.poisonOneIn());
        Progress.Result result;
        try (var unused = startAfresh(topic, handler, properties)) {
            meanwhile.run();
            result = handler.progress.await(
                    topic, poison, () -> poison == 0 || sink.count("messaging_dead_letter") >= poison);
        }
        sink.audit(topic, handler.poisonOneIn(), sink.ids(DEAD_LETTER_IDS));
        sink.auditStore(topic, poison, 0);
        return result;
    }

    /** A message that fails has the usual three retries, half a second apart so that the run ends soon. */
    Progress.Result run(Job job) {
        sink.dropStore();
        sink.clear();
        long poison = Progress.picked(job.topic(), job.failOneIn());
        try (Sink database = sink.withPoolOf(job.connections())) {
            JobHandler handler = new JobHandler(job, database);
            Progress.Result result;
            try (var unused = start(
                    database.pool,
                    servers.uniqueName("starter"),
                    job.topic().name(),
                    handler,
                    "messaging.handlers.orders.parallelism=" + job.atOnce(),
                    "messaging.dead-letter.max-retries=3",
                    "messaging.dead-letter.backoff.initial=500ms",
                    "messaging.dead-letter.backoff.multiplier=1")) {
                result = handler.await(() -> sink.count("messaging_dead_letter") >= poison);
            }
            handler.audit(sink.ids(DEAD_LETTER_IDS));
            sink.auditStore(job.topic(), poison, 0);
            return result;
        }
    }

    /** From the request to the last commit, on a table that autovacuum has caught up with. */
    Progress.Result replay(Topic topic) {
        OrderHandler handler = handler(Trouble.NAMED, 1);
        Progress.Result result;
        try (var context = startAfresh(topic, handler)) {
            awaitRows(sink, "messaging_dead_letter", topic.records());
            sink.jdbc.execute("vacuum analyze messaging_dead_letter");
            sink.clear();
            handler.trouble = Trouble.NONE;
            handler.progress.restart();
            context.getBean(DeadLetters.class).replay(Selection.all(), "benchmark");
            result = handler.progress.await(topic, 0, () -> true);
        }
        sink.audit(topic, 0, List.of());
        sink.auditStore(topic, 0, 0);
        return result;
    }

    /**
     * Beside a dead letter for every record of the topic, all of which the run overtakes, and 50,000 inbox rows.
     *
     * @param otherKeys how many more keys of the topic's partitions have dead letters, and get no message
     */
    Progress.Result withFullTables(Topic topic, int otherKeys, Consumer<Progress> meanwhile) {
        Sink database = full.computeIfAbsent(topic.name(), name -> fill(topic));
        database.jdbc.execute("truncate messaging_failed_key");
        database.jdbc.update("""
                insert into messaging_failed_key (partition_id, key_hash, first_seq, last_seq)
                select partition_id, key_hash, min(seq), max(seq) from messaging_dead_letter group by 1, 2
                union all
                select partition_id, hashtextextended(n::text, 0), 0, 0 from generate_series(1, ?) n
                join messaging_position on topic = ? and partition_no = n % ?
                """, otherKeys, topic.name(), Topic.PARTITIONS);
        database.jdbc.execute("vacuum analyze messaging_failed_key");
        sink.clear();
        servers.rewind(groupOfFull(topic), topic);
        OrderHandler handler = new OrderHandler(database, new Progress(), Trouble.NONE, 0);
        Progress.Result result;
        try (var unused = start(
                database.pool,
                groupOfFull(topic),
                topic.name() + "," + waitingTopic().name(),
                handler)) {
            meanwhile.accept(handler.progress);
            result = handler.progress.await(topic, 0, () -> true);
        }
        if (database.count("messaging_failed_key") != otherKeys) {
            throw new IllegalStateException("The audit failed: the wrong dead letters are overtaken");
        }
        database.audit(topic, 0, List.of());
        database.auditStore(topic, topic.records(), WAITING_ROWS);
        database.clear();
        return result;
    }

    private static String groupOfFull(Topic topic) {
        return "full-" + topic.name();
    }

    private Topic waitingTopic() {
        return servers.filledTopic("waiting", WAITING_ROWS, WAITING_ROWS);
    }

    private Sink fill(Topic dead) {
        Topic waiting = waitingTopic();
        Sink database = servers.newSink();
        try (var unused = start(
                database.pool,
                groupOfFull(dead),
                dead.name(),
                new OrderHandler(database, new Progress(), Trouble.NAMED, 1))) {
            awaitRows(database, "messaging_dead_letter", dead.records());
        }
        try (var unused = start(
                database.pool,
                groupOfFull(dead),
                waiting.name(),
                new OrderHandler(database, new Progress(), Trouble.POSTPONED, 1),
                "messaging.dead-letter.outage-guard.enabled=false",
                "messaging.dead-letter.rules[0].exception=" + OrderHandler.Postponed.class.getName(),
                "messaging.dead-letter.rules[0].schedule-retry=1d")) {
            awaitRows(database, "messaging_inbox", waiting.records());
        }
        database.jdbc.execute("vacuum analyze");
        return database;
    }

    /** What is read or written each second while nothing arrives, and all that goes over the wire for that. */
    Progress.Result idle(Topic empty, Duration duration) {
        sink.dropStore();
        StatementTimes queries = new StatementTimes();
        String group = servers.uniqueName("idle");
        try (var unused = start(queries.timed(sink.pool), group, empty.name(), handler(Trouble.NONE, 0))) {
            Progress.sleep(ofSeconds(2));
            queries.reset();
            long statements = Wire.statements.get();
            long roundTrips = Wire.roundTrips.get();
            Progress.sleep(duration);
            double seconds = duration.toMillis() / 1e3;
            return new Progress.Result(
                    queries.totals().stream()
                                    .filter(total -> !total.statement().matches("commit|set .*"))
                                    .mapToLong(StatementTimes.Total::calls)
                                    .sum()
                            / seconds,
                    (Wire.statements.get() - statements) / seconds,
                    (Wire.roundTrips.get() - roundTrips) / seconds,
                    "");
        }
    }

    private static void awaitRows(Sink database, String table, int rows) {
        Progress.await(() -> {
            Progress.sleep(ofMillis(rows / 500));
            return database.count(table) >= rows;
        });
    }

    private ConfigurableApplicationContext startAfresh(Topic topic, OrderHandler handler, String... properties) {
        sink.dropStore();
        sink.clear();
        return start(sink.pool, servers.uniqueName("starter"), topic.name(), handler, properties);
    }

    ConfigurableApplicationContext start(
            DataSource pool, String group, String topics, Object handler, String... properties) {
        return new SpringApplicationBuilder(Application.class)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .properties(
                        "topics=" + topics,
                        "spring.kafka.bootstrap-servers=" + servers.bootstrap(),
                        "spring.kafka.consumer.group-id=" + group,
                        "messaging.dead-letter.max-retries=0")
                .properties(properties)
                .initializers(context -> {
                    context.getBeanFactory().registerSingleton("dataSource", pool);
                    context.getBeanFactory().registerSingleton("orderHandler", handler);
                })
                .run();
    }
}
