package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.e2e.ComparedListeners.Order;
import io.messagingfailure.e2e.ComparedListeners.Refund;
import io.messagingfailure.e2e.ComparedListeners.Seen;
import io.messagingfailure.support.TestApplication;
import io.messagingfailure.support.TestDatabase;
import io.messagingfailure.support.TestKafka;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.KafkaHeaders;

/** Runs the same listeners over the same records on plain spring-kafka and adopted. */
class ListenerComparisonTest {

    private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";
    private static final int TEXTS = 4;
    private static final int ORDERS = 3;
    private static final List<String> OF_ORDERS = List.of("message", "messages", "converted", "typed");

    private record Run(TestApplication app, ConfigurableApplicationContext context, Seen seen, String replies) {
        List<MessageListenerContainer> containers() {
            return List.copyOf(
                    context.getBean(KafkaListenerEndpointRegistry.class).getListenerContainers());
        }
    }

    private static String texts;
    private static String orders;
    private static Run plain;
    private static Run adopted;

    @BeforeAll
    static void runBoth() {
        texts = TestKafka.newTopic("texts", 1);
        orders = TestKafka.newTopic("orders", 1);
        TestKafka.send(List.of(
                text("k1", "a"),
                text("k2", "b"),
                text("k1", "c"),
                text("k3", null),
                json(Order.class, "{\"id\":\"o1\",\"amount\":3}"),
                json(Order.class, "{\"id\":\"o2\",\"amount\":-1}"),
                json(Refund.class, "{\"id\":\"r1\",\"amount\":1}")));
        plain = start("");
        adopted = start("*");
        for (Run run : List.of(plain, adopted)) {
            for (MessageListenerContainer container : run.containers()) {
                boolean ofOrders = OF_ORDERS.contains(container.getListenerId());
                eventually(() -> assertThat(
                                TestKafka.committedOffset(container.getGroupId(), ofOrders ? orders : texts, 0))
                        .as(container.getGroupId())
                        .isEqualTo(ofOrders ? ORDERS : TEXTS));
            }
        }
        eventually(() -> assertThat(adopted.app().count("messaging_inbox")).isZero());
    }

    @AfterAll
    static void stopBoth() {
        Stream.of(plain, adopted)
                .filter(run -> run != null)
                .parallel()
                .forEach(run -> run.app().close());
    }

    private static ProducerRecord<byte[], byte[]> text(String key, String value) {
        var record = TestKafka.record(texts, key, value);
        record.headers()
                .add("tenant", "acme".getBytes(UTF_8))
                .add(KafkaHeaders.CORRELATION_ID, key.getBytes(UTF_8))
                .add("traceparent", ("00-" + TRACE + "-b7ad6b7169203331-01").getBytes(UTF_8));
        return record;
    }

    private static ProducerRecord<byte[], byte[]> json(Class<?> type, String value) {
        var record = TestKafka.record(orders, null, value);
        record.headers().add("__TypeId__", type.getName().getBytes(UTF_8));
        return record;
    }

    private static Run start(String adopt) {
        TestApplication app = new TestApplication(TestDatabase.POSTGRESQL, 1);
        app.jdbc.execute("create table tenant (name text primary key)");
        Seen seen = new Seen();
        app.source(ComparedListeners.class)
                .bean("seen", seen)
                .with(
                        "messaging.listeners.adopt=" + adopt,
                        "messaging.dead-letter.backoff.initial=10ms",
                        "spring.kafka.consumer.auto-offset-reset=earliest",
                        "spring.kafka.consumer.fetch-max-wait=200ms",
                        "spring.kafka.consumer.heartbeat-interval=300ms",
                        "run=" + app.group,
                        "texts=" + texts,
                        "orders=" + orders,
                        "replies=" + app.topic);
        return new Run(app, app.start(), seen, app.topic);
    }

    @ParameterizedTest
    @CsvSource({
        "headers,4",
        "message,3",
        "record,4",
        "batch,3",
        "messages,3",
        "poll,4",
        "converted,3",
        "filtered,3",
        "intercepted,15",
        "traced,4",
        "catching,3",
        "typed,3"
    })
    void aListenerGetsTheSameArgumentsAndHasTheSameEffects(String id, int notes) {
        assertThat(adopted.seen().by(id))
                .containsExactlyElementsOf(plain.seen().by(id))
                .hasSize(notes);
    }

    /** Only the order differs, since other keys no longer wait for the retry. */
    @ParameterizedTest
    @ValueSource(strings = {"nacking", "naming"})
    void onlyTheRecordThatFailedIsDeliveredAgain(String id) {
        assertThat(adopted.seen().by(id))
                .containsExactlyInAnyOrderElementsOf(plain.seen().by(id))
                .hasSize(TEXTS + 1);
    }

    @Test
    void theListenersDidWhatTheyAreThereFor() {
        assertThat(adopted.seen().by("traced")).allMatch(note -> note.contains(TRACE) && note.contains("traced-0"));
        assertThat(adopted.seen().by("converted").get(1)).contains("MethodArgumentNotValidException");
        assertThat(adopted.seen().by("typed").get(2)).isEqualTo("[other, Refund[id=r1]]");
    }

    @Test
    void repliesAreTheSameAndComeThroughTheOutbox() {
        List<ConsumerRecord<String, String>> replies = replies(adopted);

        assertThat(replies).allMatch(reply -> reply.headers().lastHeader("messaging_message-id") != null);
        assertThat(replies.stream().map(ListenerComparisonTest::describe))
                .containsExactlyInAnyOrderElementsOf(replies(plain).stream()
                        .map(ListenerComparisonTest::describe)
                        .toList())
                .contains("k1=A for k1", "k3=sorry for k3");
    }

    private static String describe(ConsumerRecord<String, String> reply) {
        return reply.key() + "=" + reply.value() + " for "
                + new String(
                        reply.headers().lastHeader(KafkaHeaders.CORRELATION_ID).value(), UTF_8);
    }

    private static List<ConsumerRecord<String, String>> replies(Run run) {
        Map<String, Object> config = Map.of(
                "bootstrap.servers",
                TestKafka.bootstrapServers(),
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                20);
        List<ConsumerRecord<String, String>> replies = new ArrayList<>();
        try (var consumer = new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(List.of(new TopicPartition(run.replies(), 0)));
            eventually(() -> {
                consumer.poll(Duration.ofMillis(50)).forEach(replies::add);
                assertThat(replies).hasSize(TEXTS);
            });
        }
        return replies;
    }

    @Test
    void concurrencyIsKept() {
        for (Run run : List.of(plain, adopted)) {
            String group = run.app().group + "-typed";
            eventually(() -> assertThat(TestKafka.admin()
                            .describeConsumerGroups(List.of(group))
                            .all()
                            .get()
                            .get(group)
                            .members())
                    .hasSize(2));
        }
    }

    @Test
    void onlyThePropertyMakesThemHandlers() {
        assertThat(plain.containers()).allMatch(ConcurrentMessageListenerContainer.class::isInstance);
        assertThat(plain.context().getBean(KafkaListenerEndpointRegistry.class))
                .isExactlyInstanceOf(KafkaListenerEndpointRegistry.class);
        assertThat(plain.app().count("information_schema.tables where table_name like 'messaging%'"))
                .isZero();
        assertThat(adopted.app().count("messaging_position"))
                .isEqualTo(plain.containers().size());
        assertThat(adopted.app().count("messaging_dead_letter")).isZero();
    }
}
