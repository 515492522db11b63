package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Scenario.numbered;
import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.support.TestDatabase.POSTGRESQL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.DeadLetterInterceptor;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.deadletter.Header;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.internal.port.LaneListener.Count;
import io.messagingfailure.support.TestDatabase;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;

class DeadLetterTest {

    private static final String[] QUICK_WRITES = {
        "messaging.dead-letter.write-retry-delays=10ms,20ms", "messaging.dead-letter.redelivery-delay=300ms"
    };

    static class ValueHandler extends Scenario.Scripted {
        @BatchHandler(name = "${handler}", topics = "${topic}")
        void handle(List<String> values) throws Exception {
            run(values.stream()
                    .map(value -> new ConsumerRecord<String, String>("", 0, 0, null, value))
                    .toList());
        }
    }

    record Payment(String note, int amount) {}

    static class PaymentHandler extends Scenario.Scripted {
        @BatchHandler(name = "${handler}", topics = "${topic}")
        void handle(Payment payment) throws Exception {
            run(List.of(new ConsumerRecord<>("", 0, 0, null, payment.note())));
        }
    }

    static class Interceptors {
        @Bean
        @Order(2)
        DeadLetterInterceptor declaredFirst() {
            return letter -> letter.withFailure(
                    letter.failure().withText(letter.failure().message() + ", two", ""));
        }

        @Bean
        @Order(1)
        DeadLetterInterceptor declaredSecond() {
            return letter -> letter.withFailure(letter.failure().withText("one", ""));
        }
    }

    @OnEachDatabase
    void aDeadLetterKeepsTheWholeRecordWithItsOriginAndItsFailure(TestDatabase database) {
        try (Scenario s = new Scenario(database, 2)
                .with(
                        "messaging.dead-letter.max-retries=2",
                        "spring.kafka.consumer.properties.key.deserializer.encoding=ISO-8859-1")) {
            byte[] key = {0, -1, 'k'};
            byte[] value = "värde 値\0".getBytes(UTF_8);
            long timestamp = Instant.now().minusSeconds(3_600).toEpochMilli();
            List<Header> headers = List.of(
                    new Header("twice", new byte[] {1}),
                    new Header("null", null),
                    new Header("empty", new byte[0]),
                    new Header("twice", new byte[] {-61, 40, 0, -1}));
            AtomicReference<byte[]> headersInInbox = new AtomicReference<>();
            s.script(delivery -> {
                delivery.jdbc()
                        .queryForList("select headers from messaging_inbox", byte[].class)
                        .forEach(headersInInbox::set);
                if (delivery.has("värde")) {
                    throw new IllegalStateException("outer", new ArithmeticException("inner"));
                }
            });
            var record = new ProducerRecord<>(s.topic, 1, timestamp, key, value);
            headers.forEach(header -> record.headers().add(header.name(), header.value()));
            s.send(List.of(s.record(1, null, "first"), record));

            s.start();

            s.awaitSettled(2);
            assertThat(s.jdbc.queryForMap("select * from messaging_dead_letter"))
                    .containsEntry("topic", s.topic)
                    .containsEntry("partition_no", 1)
                    .containsEntry("record_offset", 1L)
                    .containsEntry("record_timestamp", timestamp)
                    .containsEntry("group_id", s.group)
                    .containsEntry("handler", s.group)
                    .containsEntry("attempts", 3)
                    .containsEntry("exception_type", IllegalStateException.class.getName())
                    .containsEntry("root_cause_type", ArithmeticException.class.getName());
            assertThat(s.deadLetters("exception_message", String.class)).containsExactly("outer");
            assertThat(s.deadLetters("stack_trace", String.class))
                    .singleElement()
                    .asString()
                    .contains("inner", getClass().getName());
            assertThat(s.deadLetters("record_key", byte[].class)).containsExactly(key);
            assertThat(s.deadLetters("record_value", byte[].class)).containsExactly(value);
            // The reported record was read back from the inbox, which stores headers as the dead letters do.
            assertThat(s.deadLetters("headers", byte[].class)).containsExactly(headersInInbox.get());
            eventually(() -> assertThat(s.reports.deadLetters)
                    .extracting(DeadLetter::envelope)
                    .containsExactly(new Envelope(s.topic, 1, 1, timestamp, false, key, value, headers)));
        }
    }

    @OnEachDatabase
    void nullStaysDistinctFromEmptyAndATombstoneReachesARecordHandler(TestDatabase database) {
        try (Scenario s = new Scenario(database).with("messaging.dead-letter.max-retries=1")) {
            List<String> seenAlone = new CopyOnWriteArrayList<>();
            s.script(delivery -> {
                if (delivery.records().size() == 1) {
                    seenAlone.add(delivery.records().get(0).key() + "/"
                            + delivery.values().get(0));
                }
                throw new IllegalStateException();
            });
            s.send(List.of(s.record(0, null, ""), s.record(0, "", null), s.record(0, null, null), s.record(0, "", "")));

            s.start();

            s.awaitSettled(4);
            byte[] empty = {};
            assertThat(seenAlone)
                    .as("once from Kafka and once from the inbox")
                    .containsExactlyInAnyOrder("null/", "/null", "null/null", "/", "null/", "/null", "null/null", "/");
            assertThat(s.deadLetters("record_key", byte[].class)).containsExactly(null, empty, null, empty);
            assertThat(s.deadLetters("record_value", byte[].class)).containsExactly(empty, null, null, empty);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"dead-letter", "skip"})
    @Execution(CONCURRENT)
    void aTombstoneNeverReachesAHandlerOfPlainValues(String tombstones) {
        try (Scenario s = new Scenario(POSTGRESQL)
                .withHandler(ValueHandler.class)
                .with("messaging.batch.tombstones=" + tombstones)) {
            s.sendKeyed("key", "A", null, "");

            s.start();

            s.awaitSettled(3);
            int skipped = tombstones.equals("skip") ? 1 : 0;
            assertThat(s.applied()).containsExactly("A", "");
            assertThat(s.reports.of(Count.SKIPPED)).isEqualTo(skipped);
            assertThat(s.deadLetters("exception_message", String.class))
                    .hasSize(1 - skipped)
                    .allMatch(message -> message.contains("tombstones: skip"));
        }
    }

    @OnEachDatabase
    void interceptorsRunInOrderAndOneThatThrowsHoldsBackOnlyItsRow(TestDatabase database) {
        try (Scenario s = new Scenario(database).with(QUICK_WRITES)) {
            AtomicBoolean mended = new AtomicBoolean();
            s.app.source(Interceptors.class).bean("picky", (DeadLetterInterceptor) letter -> {
                if (letter.envelope().offset() == 1 && !mended.get()) {
                    throw new IllegalStateException();
                }
                return letter;
            });
            s.send(numbered("poison", 3));

            s.start();

            eventually(() -> assertThat(s.reports.of(Count.REQUEUED)).isPositive());
            s.send("A");
            s.awaitApplied("A");
            assertThat(s.deadValues()).containsExactly("poison0", "poison2");
            assertThat(s.inbox()).isOne();
            mended.set(true);
            s.awaitSettled(4);
            assertThat(s.deadLetters("exception_message", String.class))
                    .containsExactly("one, two", "one, two", "one, two");
        }
    }

    @OnEachDatabase
    void whileItsTableIsAwayADeadLetterIsNotReportedAndHealthyTrafficFlows(TestDatabase database) {
        try (Scenario s = new Scenario(database).with(QUICK_WRITES)) {
            s.start();
            s.jdbc.execute("alter table messaging_dead_letter rename to away");

            s.send("A", "poison", "B");
            eventually(() -> assertThat(s.reports.of(Count.REQUEUED)).isGreaterThan(1));
            s.send("C");

            s.awaitApplied("A", "B", "C");
            assertThat(s.logs.errors())
                    .isNotEmpty()
                    .allMatch(line -> line.contains("topic " + s.topic + ", partition 0, offset 1"));
            assertThat(s.reports.deadLetters).isEmpty();
            assertThat(s.logs.about("dead-lettered")).isEmpty();
            assertThat(s.inbox()).isOne();

            s.jdbc.execute("alter table away rename to messaging_dead_letter");

            s.awaitSettled(4);
            assertThat(s.deadValues()).containsExactly("poison");
            eventually(() -> assertThat(s.reports.deadLetters).hasSize(1));
            assertThat(s.logs.about("dead-lettered")).hasSize(1);
        }
    }

    @OnEachDatabase
    void whileTheInboxIsAwayNothingMovesPastPoison(TestDatabase database) {
        try (Scenario s = new Scenario(database)) {
            s.send("A");
            ConfigurableApplicationContext context = s.start();
            s.awaitApplied("A");
            s.jdbc.execute("alter table messaging_inbox rename to away");

            s.send("poison", "B");

            eventually(() -> assertThat(s.logs.errors())
                    .hasSizeGreaterThan(2)
                    .allMatch(line -> line.contains("A table is missing")));
            Scenario.awaitState(context, HandlerState.PAUSED);
            assertThat(s.applied()).containsExactly("A");
            assertThat(s.position()).isOne();
            assertThat(s.committed()).isLessThanOrEqualTo(1);
            assertThat(s.deadValues()).isEmpty();

            s.jdbc.execute("alter table away rename to messaging_inbox");

            s.awaitSettled(3);
            assertThat(s.applied()).containsExactly("A", "B");
            assertThat(s.deadValues()).containsExactly("poison");
            Scenario.awaitState(context, HandlerState.RUNNING);
        }
    }

    @OnEachDatabase
    void anyExceptionTextCanBeStored(TestDatabase database) {
        try (Scenario s = new Scenario(database).with("messaging.dead-letter.max-retries=1")) {
            Map<String, String> texts = Map.of("long", "x".repeat(1 << 20), "nul", "a\0b");
            s.script(delivery -> {
                throw new IllegalStateException(texts.get(delivery.values().get(0)));
            });
            s.send("null", "long", "nul");

            s.start();

            s.awaitSettled(3);
            assertThat(s.deadLetters("exception_message", String.class))
                    .containsExactly(null, "x".repeat(Failure.MAX_MESSAGE_LENGTH - 3) + "...", "a?b");
            assertThat(s.deadLetters("stack_trace", String.class))
                    .allMatch(trace -> trace.length() <= Failure.MAX_STACK_TRACE_LENGTH);
        }
    }

    @OnEachDatabase
    void aRecordAtTheBrokersSizeLimitIsStoredWhole(TestDatabase database) {
        try (Scenario s = new Scenario(database).with("messaging.dead-letter.max-retries=1")) {
            String large = "0123456789abcdef".repeat(1 << 19).substring(100);
            s.script(delivery -> {
                s.calls.clear();
                if (delivery.has("456789")) {
                    throw new IllegalStateException();
                }
                delivery.writeAll();
            });
            s.send(large, "A");

            s.start();

            s.awaitSettled(2);
            assertThat(s.applied()).containsExactly("A");
            assertThat(s.deadValues().equals(List.of(large)))
                    .as("the dead letter is the record")
                    .isTrue();
        }
    }

    @OnEachDatabase
    void noLogLineQuotesARecordAfterAParseErrorOrAFailureOfTheStore(TestDatabase database) {
        try (Scenario s =
                new Scenario(database).withHandler(PaymentHandler.class).with(QUICK_WRITES)) {
            String marker = "secret" + s.topic.replace("-", "");
            s.script(delivery -> {
                throw new IllegalArgumentException("Cannot pay " + delivery.values());
            });
            ConfigurableApplicationContext context = s.start();
            // The databases' errors quote the row that breaks a constraint.
            s.jdbc.execute("alter table messaging_inbox add constraint no_inbox check (size < 0)");
            s.jdbc.execute("alter table messaging_dead_letter add constraint no_letter check (size < 0)");

            s.sendKeyed(
                    marker,
                    "{\"amount\":" + marker + "}",
                    "{\"amount\":\"" + marker + "\"}",
                    "{\"note\":\"" + marker + "\",\"amount\":1}");
            Scenario.awaitState(context, HandlerState.PAUSED);
            assertThat(Scenario.status(context).reason()).doesNotContain(marker);
            s.jdbc.execute("alter table messaging_inbox drop constraint no_inbox");
            eventually(() -> assertThat(s.reports.of(Count.REQUEUED)).isPositive());
            s.jdbc.execute("alter table messaging_dead_letter drop constraint no_letter");

            eventually(() -> assertThat(s.reports.deadLetters).hasSize(3));
            assertThat(s.deadLetters("stack_trace", String.class)).allMatch(trace -> trace.contains(marker));
            String hex = HexFormat.of().formatHex(marker.getBytes(UTF_8));
            assertThat(s.logs.all()).isNotEmpty().noneMatch(line -> line.contains(marker) || line.contains(hex));
        }
    }
}
