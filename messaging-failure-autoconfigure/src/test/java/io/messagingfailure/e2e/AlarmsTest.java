package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.support.TestDatabase.H2;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.support.TestKafka;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;

/** The state, the log, the lag and the alerts show a handler that cannot read, and no handler that has read all. */
@Execution(CONCURRENT)
class AlarmsTest {

    @Test
    void aMisspeltTopicShowsInTheStateTheLogAndTheExampleAlert() throws IOException {
        try (Scenario s = new Scenario(H2)) {
            String misspelt = s.topic + "x";
            ApplicationContext context = s.with("topic=" + misspelt).start();

            Scenario.awaitState(context, HandlerState.PAUSED);
            assertThat(Scenario.status(context).reason()).contains(misspelt, "does not exist");
            eventually(() -> assertThat(s.logs.about("is PAUSED"))
                    .singleElement()
                    .asString()
                    .contains(misspelt));
            eventually(() -> assertThat(fires("HandlerPaused", s, context)).isTrue());
            assertThat(context.getBean(PrometheusMeterRegistry.class).scrape())
                    .contains("messaging_read_blocked{handler=\"" + s.group + "\"} 1.0");
            assertThat(lag(s, context)).isNull();
        }
    }

    /** Whether the condition of an alert in the docs holds, which must fire after a minute of that. */
    private static boolean fires(String alert, Scenario s, ApplicationContext context) throws IOException {
        Matcher rule = Pattern.compile("alert: " + alert + "\\s+expr: (\\w+)\\{(.*)} == 1\\s+for: 1m")
                .matcher(Files.readString(Path.of("../docs/observability.md")));
        assertThat(rule.find()).isTrue();
        return context.getBean(PrometheusMeterRegistry.class)
                .scrape()
                .contains(rule.group(1) + "{handler=\"" + s.group + "\"," + rule.group(2) + "} 1.0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a marker", "an aborted transaction", "dropped records"})
    void whatEndsALogAndIsNoMessageIsNeitherLagNorALoss(String tail) throws Exception {
        try (Scenario s = new Scenario(H2)) {
            long end = write(s, tail);
            ConfigurableApplicationContext context = s.start();

            s.awaitApplied("A");
            eventually(() -> assertThat(s.committed()).isEqualTo(end));
            eventually(() -> assertThat(lag(s, context)).isZero());
            assertThat(fires("HandlerPaused", s, context)).isFalse();
            context.stop();
            assertThat(s.committed()).isEqualTo(end);

            trim(s, end);
            send(s, "B");
            context.start();
            s.awaitApplied("A", "B");
            assertThat(s.logs.errors()).isEmpty();
        }
    }

    @Test
    void recordsThatARestoredDatabaseLacksAreLagAndThenALoss() throws Exception {
        try (Scenario s = new Scenario(H2)) {
            long end = write(s, "a marker");
            ConfigurableApplicationContext context = s.start();
            eventually(() -> assertThat(s.committed()).isEqualTo(end));
            context.stop();

            s.jdbc.update("update messaging_position set next_offset = 0");
            eventually(() -> assertThat(lag(s, context)).isEqualTo(end));

            trim(s, end);
            context.start();
            eventually(
                    () -> assertThat(s.logs.errors()).singleElement().asString().contains("offset 0", "deleted"));
        }
    }

    @Test
    void theLagIsUnknownWhileAnOperatorMustSayWhereToGoOn() {
        try (Scenario s = new Scenario(H2)) {
            s.send("A");
            ConfigurableApplicationContext context = s.start();
            s.awaitSettled(1);
            context.stop();
            s.jdbc.update("update messaging_position set next_offset = 5");

            context.start();
            Advice.awaitStop(s, context);

            eventually(() -> assertThat(lag(s, context)).isNull());
        }
    }

    /** Writes the message A and the tail, and returns the end of the log. */
    private static long write(Scenario s, String tail) {
        if (tail.equals("dropped records")) {
            s.withConsumer(
                    "interceptor.classes=" + ConsumerInterceptorTest.Interceptor.class.getName(),
                    "test.mode=filters by header");
            s.send(List.of(kept(s, "A"), s.record(0, null, "dropped"), s.record(0, null, "dropped")));
            return 3;
        }
        try (Producer<byte[], byte[]> producer = TestKafka.newProducer(Map.of("transactional.id", s.group))) {
            producer.initTransactions();
            producer.beginTransaction();
            assertThat(producer.send(kept(s, "A"))).succeedsWithin(Waits.PATIENCE);
            producer.commitTransaction();
            if (tail.equals("a marker")) {
                return 2;
            }
            producer.beginTransaction();
            assertThat(producer.send(kept(s, "aborted"))).succeedsWithin(Waits.PATIENCE);
            producer.abortTransaction();
            return 4;
        }
    }

    private static void send(Scenario s, String value) {
        s.send(List.of(kept(s, value)));
    }

    private static ProducerRecord<byte[], byte[]> kept(Scenario s, String value) {
        ProducerRecord<byte[], byte[]> record = s.record(0, null, value);
        record.headers().add("keep", "yes".getBytes(UTF_8));
        return record;
    }

    private static void trim(Scenario s, long offset) throws Exception {
        TestKafka.admin()
                .deleteRecords(Map.of(new TopicPartition(s.topic, 0), RecordsToDelete.beforeOffset(offset)))
                .all()
                .get();
    }

    private static Long lag(Scenario s, ApplicationContext context) {
        return context.getBean(Handlers.class).show(s.group).lag();
    }
}
