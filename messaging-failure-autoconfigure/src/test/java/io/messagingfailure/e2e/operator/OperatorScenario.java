package io.messagingfailure.e2e.operator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.BatchHandler;
import io.messagingfailure.deadletter.ActionResult;
import io.messagingfailure.deadletter.DeadLetterFilter;
import io.messagingfailure.deadletter.DeadLetterSummary;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.ReplayProgress;
import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.support.TestApplication;
import io.messagingfailure.support.TestDatabase;
import io.messagingfailure.support.TestKafka;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.springframework.context.ConfigurableApplicationContext;

/** An application on real Kafka and PostgreSQL, with a handler whose behaviour a test changes as it goes. */
@Timeout(60)
abstract class OperatorScenario {

    static class Orders {
        final List<ConsumerRecord<byte[], byte[]>> handled = new CopyOnWriteArrayList<>();
        volatile Predicate<String> rejects = value -> value.startsWith("bad");
        volatile RuntimeException outage;

        @BatchHandler(name = "orders", topics = "${topic}", autoStartup = "${auto:true}")
        void handle(List<ConsumerRecord<byte[], byte[]>> records) {
            RuntimeException failure = outage;
            if (failure != null) {
                throw failure;
            }
            List<ConsumerRecord<byte[], byte[]>> rejected = records.stream()
                    .filter(record -> rejects.test(text(record)))
                    .toList();
            if (!rejected.isEmpty()) {
                throw ApplyItemException.deadLetterAndReplayOthers(rejected);
            }
            handled.addAll(records);
        }

        List<String> values() {
            return handled.stream().map(Orders::text).toList();
        }

        static String text(ConsumerRecord<byte[], byte[]> record) {
            return record.value() == null ? "null" : new String(record.value(), UTF_8);
        }
    }

    final Orders orders = new Orders();
    final TestApplication app = new TestApplication(TestDatabase.POSTGRESQL, 2).bean("orders", orders);

    /** The beans of the instance that started last. */
    DeadLetters deadLetters;

    Handlers handlers;

    @AfterEach
    void closeApplication() {
        app.close();
    }

    ConfigurableApplicationContext start(String... properties) {
        ConfigurableApplicationContext context =
                app.with("auto=true").with(properties).start();
        deadLetters = context.getBean(DeadLetters.class);
        handlers = context.getBean(Handlers.class);
        return context;
    }

    /** Starts an instance that owns no partition, so that its requests can only work through the database. */
    ConfigurableApplicationContext startBystander() {
        return start("auto=false");
    }

    void send(String key, String... values) {
        TestKafka.send(Stream.of(values)
                .map(value -> TestKafka.record(app.topic, key, value))
                .toList());
    }

    List<DeadLetterSummary> awaitDeadLetters(int count) {
        eventually(() ->
                assertThat(deadLetters.count(DeadLetterFilter.ANY).total()).isEqualTo(count));
        return deadLetters.list(DeadLetterFilter.ANY, null, DeadLetters.MAX_SIZE).items().stream()
                .sorted(Comparator.comparingLong(DeadLetterSummary::offset))
                .toList();
    }

    ReplayProgress awaitEnd(ActionResult replay) {
        eventually(() ->
                assertThat(deadLetters.progress(replay.actionId()).finished()).isTrue());
        return deadLetters.progress(replay.actionId());
    }

    static void eventually(ThrowingRunnable assertion) {
        await().pollInterval(ofMillis(10)).atMost(ofSeconds(15)).untilAsserted(assertion);
    }
}
