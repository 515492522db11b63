package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.messagingfailure.BatchHandler;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.runtime.HandlerRunners;
import io.messagingfailure.local.LocalKafka;
import io.messagingfailure.rules.FailureRuleCustomizer;
import io.messagingfailure.support.TestApplication;
import io.messagingfailure.support.TestDatabase;
import io.messagingfailure.support.TestKafka;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** An application whose handler does what a test scripts, and what can be seen of it from outside. */
final class Scenario implements AutoCloseable {

    @FunctionalInterface
    interface Script {
        void run(Delivery delivery) throws Exception;
    }

    /** The base of handlers that run the script. */
    abstract static class Scripted {

        @Autowired
        private Supplier<Scenario> scenario;

        @Autowired
        private ApplicationContext context;

        void run(List<ConsumerRecord<String, String>> records) throws Exception {
            Delivery delivery = new Delivery(records, context);
            scenario.get().calls.add(delivery.values());
            scenario.get().script.run(delivery);
        }
    }

    static class PlainHandler extends Scripted {
        @BatchHandler(name = "${handler}", topics = "${topic}")
        void handle(List<ConsumerRecord<String, String>> records) throws Exception {
            run(records);
        }
    }

    /** Keeps the context from closing the scenario as one of its beans. */
    private record Reference(Scenario get) implements Supplier<Scenario> {}

    final TestApplication app;
    final JdbcTemplate jdbc;
    final String topic;
    /** The name of the handler too. */
    final String group;

    final Logs logs;
    final Reports reports = new Reports();
    final List<List<String>> calls = new CopyOnWriteArrayList<>();

    private final HikariDataSource pool;
    private final List<Gate> gates = new ArrayList<>();
    private volatile Script script = Delivery::writeAllAndNamePoison;
    private Class<?> handler = PlainHandler.class;
    private boolean classicProtocol = true;
    private int starts;
    private String brokers = TestKafka.bootstrapServers();

    Scenario(TestDatabase kind) {
        this(kind, 1);
    }

    Scenario(TestDatabase kind, int partitions) {
        this(kind.create(), partitions);
    }

    Scenario(TestDatabase.Fresh database, int partitions) {
        app = new TestApplication(database, partitions);
        topic = app.topic;
        group = app.group;
        pool = database.pool(2);
        jdbc = new JdbcTemplate(pool);
        jdbc.execute("create table applied (n bigint primary key, item varchar(100) check (item <> 'refused'))");
        logs = new Logs(group);
        app.keepingLogging()
                .bean("scenario", new Reference(this))
                .bean("reports", reports)
                .with(
                        "handler=" + group,
                        "spring.kafka.consumer.properties.allow.auto.create.topics=false",
                        "messaging.dead-letter.backoff.initial=50ms",
                        "messaging.dead-letter.backoff.max=200ms");
    }

    static String[] numbered(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(i -> prefix + i).toArray(String[]::new);
    }

    Scenario with(String... properties) {
        app.with(properties);
        return this;
    }

    /** Sets properties of the Kafka consumer. */
    Scenario withConsumer(String... properties) {
        Stream.of(properties).forEach(property -> app.with("spring.kafka.consumer.properties." + property));
        classicProtocol &= !List.of(properties).contains("group.protocol=consumer");
        return this;
    }

    /** Points later starts and sends at another cluster. */
    Scenario on(LocalKafka cluster) {
        brokers = cluster.bootstrapServers();
        return with("spring.kafka.bootstrap-servers=" + brokers);
    }

    Scenario withRules(FailureRuleCustomizer rules) {
        app.bean("rules", rules);
        return this;
    }

    Scenario withHandler(Class<?> type) {
        handler = type;
        return this;
    }

    Scenario script(Script newScript) {
        script = newScript;
        return this;
    }

    /** A gate that opens when the scenario ends, if not before. */
    Gate gate() {
        Gate gate = new Gate();
        gates.add(gate);
        return gate;
    }

    /** Starts another instance. The range assignor prefers it to the earlier ones, as it goes by client id. */
    ConfigurableApplicationContext start() {
        if (classicProtocol) {
            withConsumer("heartbeat.interval.ms=200");
        }
        starts++;
        return app.source(handler)
                .with("instance=" + starts, "spring.kafka.consumer.client-id=" + (9 - starts) + "-" + group)
                .start();
    }

    /** Sends values with no key to partition 0. */
    void send(String... values) {
        sendKeyed(null, values);
    }

    void sendKeyed(String key, String... values) {
        send(Stream.of(values).map(value -> record(0, key, value)).toList());
    }

    /** The records of one partition are stored together, so they reach the handler together. */
    void send(List<ProducerRecord<byte[], byte[]>> records) {
        try (Producer<byte[], byte[]> producer = TestKafka.newProducer(
                Map.of("bootstrap.servers", brokers, "linger.ms", 10_000, "enable.idempotence", false))) {
            var sent = records.stream().map(producer::send).toList();
            producer.flush();
            assertThat(sent).allSatisfy(result -> assertThat(result).succeedsWithin(Waits.PATIENCE));
        }
    }

    /** Sends the values to the partitions in turn. */
    void spread(int partitions, String... values) {
        send(IntStream.range(0, values.length)
                .mapToObj(i -> record(i % partitions, null, values[i]))
                .toList());
    }

    ProducerRecord<byte[], byte[]> record(int partition, String key, String value) {
        return new ProducerRecord<>(
                topic,
                partition,
                key == null ? null : key.getBytes(UTF_8),
                value == null ? null : value.getBytes(UTF_8));
    }

    /** The handler's committed writes, in order. */
    List<String> applied() {
        return jdbc.queryForList("select item from applied order by n", String.class);
    }

    void awaitApplied(String... values) {
        eventually(() -> assertThat(applied()).containsExactly(values));
    }

    /** A column of the dead letters, in the order in which their records arrived. */
    <T> List<T> deadLetters(String column, Class<T> type) {
        return jdbc.queryForList("select " + column + " from messaging_dead_letter order by seq", type);
    }

    List<String> deadValues() {
        return deadLetters("record_value", byte[].class).stream()
                .map(value -> value == null ? null : new String(value, UTF_8))
                .toList();
    }

    long inbox() {
        return jdbc.queryForObject("select count(*) from messaging_inbox", Long.class);
    }

    /** The sum over the partitions. */
    long position() {
        return jdbc.queryForObject(
                "select coalesce(sum(next_offset), 0) from messaging_position where group_id = ?", Long.class, group);
    }

    /** The sum of Kafka's offsets over the partitions. */
    long committed() {
        return TestKafka.committed(group).values().stream()
                .mapToLong(OffsetAndMetadata::offset)
                .sum();
    }

    /** Waits until so many records have their fates, and Kafka's offsets say so. */
    void awaitSettled(long records) {
        eventually(() -> {
            assertThat(position()).as("position").isEqualTo(records);
            assertThat(inbox()).as("inbox").isZero();
            assertThat(committed()).as("committed offset").isEqualTo(records);
        });
    }

    static Status status(ApplicationContext context) {
        return context.getBean(HandlerRunners.class).all().get(0).status();
    }

    static void awaitState(ApplicationContext context, HandlerState state) {
        eventually(() -> assertThat(status(context).state()).isEqualTo(state));
    }

    List<MemberDescription> members() {
        return List.copyOf(TestKafka.admin()
                .describeConsumerGroups(List.of(group))
                .describedGroups()
                .get(group)
                .toCompletionStage()
                .toCompletableFuture()
                .join()
                .members());
    }

    @Override
    public void close() {
        gates.forEach(Gate::open);
        app.close();
        logs.close();
        pool.close();
    }
}
