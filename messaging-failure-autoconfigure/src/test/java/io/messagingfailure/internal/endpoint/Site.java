package io.messagingfailure.internal.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.BatchHandler;
import io.messagingfailure.outbox.Outbox;
import io.messagingfailure.support.TestApplication;
import io.messagingfailure.support.TestDatabase;
import io.messagingfailure.support.TestKafka;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A web application on real Kafka and PostgreSQL that exposes the endpoint, and an HTTP client for it. */
final class Site implements AutoCloseable {

    static final String WRITES = "management.endpoint.deadletters.access=unrestricted";
    static final String VALUES = "management.endpoint.deadletters.show-values=always";

    /** The first dead letter's id, which a double cannot hold. */
    static final long FIRST_ID = (1L << 53) + 1;

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /**
     * Fails every record until it is mended, and those that say "invalid" for ever, quoting each in the exception. An
     * "unexplained" one fails without being named.
     */
    static class Orders {

        final List<byte[]> handled = new CopyOnWriteArrayList<>();
        volatile boolean mended;

        @BatchHandler(name = "orders", topics = "${topic}", autoStartup = "${auto:true}")
        void handle(List<ConsumerRecord<byte[], byte[]>> records) {
            for (ConsumerRecord<byte[], byte[]> record : records) {
                String text = record.value() == null ? "" : new String(record.value(), UTF_8);
                if (text.contains("invalid")) {
                    throw ApplyItemException.deadLetterAndReplayOthers(new IllegalArgumentException(text), record);
                }
                if (text.equals("unexplained")) {
                    throw new UnsupportedOperationException();
                }
                if (!mended) {
                    throw ApplyItemException.deadLetterAndReplayOthers(
                            new IllegalStateException(text, new NoSuchFieldException(text)), record);
                }
            }
            records.forEach(record -> handled.add(record.value()));
        }
    }

    record Answer(HttpResponse<String> response) {

        int status() {
            return response.statusCode();
        }

        String body() {
            return response.body();
        }

        /** The body of an answer that must be a 200. */
        JsonNode json() {
            assertThat(status()).as(body()).isEqualTo(200);
            return JsonMapper.shared().readTree(body());
        }
    }

    final TestApplication app = new TestApplication(TestDatabase.POSTGRESQL, 1);
    final Orders orders = new Orders();
    final ConfigurableApplicationContext context;
    final String url;

    private String authorization;

    Site(String... properties) {
        this(List.of(), properties);
    }

    /** With Spring Security if there are any configuration classes. */
    Site(List<Class<?>> security, String... properties) {
        this(app -> {}, security, properties);
    }

    Site(Consumer<TestApplication> setUp, List<Class<?>> security, String... properties) {
        setUp.accept(app);
        if (!security.isEmpty()) {
            app.withSecurity().source(security.toArray(Class<?>[]::new)).source(SecuritySetups.Users.class);
            authorization = basic("operator");
        }
        context = app.bean("orders", orders)
                .with("spring.main.web-application-type=servlet")
                .with("management.endpoints.web.exposure.include=deadletters", "server.shutdown=immediate")
                .with(properties)
                .start();
        Environment environment = context.getEnvironment();
        app.jdbc.execute("alter table messaging_dead_letter alter column id restart with " + FIRST_ID);
        url = "http://127.0.0.1:"
                + environment.getProperty("local.management.port", environment.getProperty("local.server.port"))
                + environment.getProperty("management.endpoints.web.base-path", "/actuator") + "/deadletters";
    }

    /** Starts afresh, with no dead letters and a handler that fails. */
    void reset() {
        post("/handlers/orders/resume", "{}").json();
        post("/discard", Map.of("all", true)).json();
        orders.mended = false;
        orders.handled.clear();
    }

    /** Sends values under the keys k0, k1 and so on, and gives the ids of their dead letters in that order. */
    List<String> fail(String... values) {
        return fail(IntStream.range(0, values.length)
                .mapToObj(i -> TestKafka.record(app.topic, "k" + i, values[i]))
                .toList());
    }

    List<String> fail(List<ProducerRecord<byte[], byte[]>> records) {
        long first = TestKafka.send(records).get(0).offset();
        return await().pollInterval(ofMillis(20))
                .atMost(ofSeconds(20))
                .until(
                        () -> app.jdbc.queryForList(
                                "select id from messaging_dead_letter where record_offset >= ? order by record_offset",
                                String.class,
                                first),
                        ids -> ids.size() == records.size());
    }

    /** Sends a record that is too large for a new topic, and a small one, under each key. Gives the topic. */
    String refuse(String... keys) {
        String topic = TestKafka.uniqueName("small");
        TestKafka.broker().createTopic(topic, 1, Map.of("max.message.bytes", "50000"));
        Outbox outbox = context.getBean(Outbox.class);
        context.getBean(TransactionTemplate.class)
                .executeWithoutResult(status -> Stream.of(keys).forEach(key -> {
                    outbox.send(topic, key, key + "x".repeat(60_000 - key.length()));
                    outbox.send(topic, key, "small");
                }));
        await().atMost(ofSeconds(20))
                .until(() -> app.count("messaging_outgoing where refused_key is not null") == keys.length);
        return topic;
    }

    /** So many dead letters of one cause, the oldest first. */
    List<String> fail(int count) {
        return fail(IntStream.range(0, count).mapToObj(i -> "order " + i).toArray(String[]::new));
    }

    /** Keeps a replay or a discard from writing anything until the connection is closed. */
    Connection lockPositions() throws SQLException {
        Connection connection = app.database.dataSource().getConnection();
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement()) {
            statement.execute("select 1 from messaging_position for update");
        }
        return connection;
    }

    void pause(String handler) {
        post("/handlers/" + handler + "/pause", "{}").json();
        await().pollInterval(ofMillis(20))
                .until(() -> get("").json()
                        .at("/handlers/" + handler + "/state")
                        .asString()
                        .equals("PAUSED"));
    }

    long deadLetters() {
        return app.count("messaging_dead_letter");
    }

    void awaitDeadLetters(long count) {
        await().pollInterval(ofMillis(20))
                .untilAsserted(() -> assertThat(deadLetters()).isEqualTo(count));
    }

    /** Makes the requests that follow as this user, or as nobody. */
    Site as(String user) {
        authorization = user == null ? null : basic(user);
        return this;
    }

    Answer get(String path) {
        return send(request(path));
    }

    Answer post(String path, Map<String, ?> body) {
        return post(path, JsonMapper.shared().writeValueAsString(body));
    }

    Answer post(String path, String json) {
        return send(request(path)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(json)));
    }

    HttpRequest.Builder request(String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url + path))
                .header("Accept", "*/*")
                .timeout(ofSeconds(10));
        return authorization == null ? request : request.header("Authorization", authorization);
    }

    static Answer send(HttpRequest.Builder request) {
        try {
            return new Answer(HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String basic(String user) {
        return "Basic " + Base64.getEncoder().encodeToString((user + ":" + SecuritySetups.PASSWORD).getBytes(UTF_8));
    }

    @Override
    public void close() {
        app.close();
    }
}
