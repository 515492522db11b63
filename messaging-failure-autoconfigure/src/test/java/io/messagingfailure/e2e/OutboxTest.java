package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.support.TestDatabase.H2;
import static io.messagingfailure.support.TestDatabase.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.BatchHandler;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.outbox.Outbox;
import io.messagingfailure.support.TestApplication;
import io.messagingfailure.support.TestKafka;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionTemplate;

@Execution(CONCURRENT)
@Timeout(90)
class OutboxTest {

    record OrderPlaced(String id) {}

    /** An application with no handler. */
    static class Shop {

        @Autowired
        Outbox outbox;

        @Autowired
        JdbcTemplate jdbc;

        @Autowired
        ApplicationEventPublisher events;

        @Value("${events}")
        String topic;

        /** Sends before it writes the row that it shares with others. */
        @Transactional
        void count(String key, long n) {
            outbox.send(topic, key, Long.toString(n));
            jdbc.update("update counter set n = n + 1 where name = ?", key);
            jdbc.update("insert into counted (name, place, n) select name, n, ? from counter where name = ?", n, key);
        }

        @Transactional
        void place(String id) {
            events.publishEvent(new OrderPlaced(id));
        }

        @TransactionalEventListener(phase = TransactionPhase.BEFORE_COMMIT)
        void on(OrderPlaced event) {
            outbox.send(topic, event.id(), event);
        }
    }

    static class Deduplicating extends Scenario.Scripted {
        @BatchHandler(name = "${handler}", topics = "${topic}", deduplicateBy = "header:" + Outbox.MESSAGE_ID)
        void handle(List<ConsumerRecord<String, String>> records) throws Exception {
            run(records);
        }
    }

    private static void emit(Delivery delivery, String topic) {
        Outbox outbox = delivery.context().getBean(Outbox.class);
        delivery.records().forEach(record -> outbox.send(topic, record.key(), record.value()));
    }

    private static List<String> published(String topic) {
        return TestKafka.readOnce(topic).stream().map(ConsumerRecord::value).toList();
    }

    private static void awaitEmpty(TestApplication app) {
        eventually(() -> assertThat(app.count("messaging_outgoing")).isZero());
    }

    @Test
    void aChainOfTwoApplicationsTakesEffectOnceThroughBisectingAReplayARepeatAndARestart() {
        try (Scenario first = new Scenario(POSTGRESQL);
                Scenario second = new Scenario(H2).withHandler(Deduplicating.class)) {
            AtomicBoolean mended = new AtomicBoolean();
            first.script(delivery -> {
                delivery.writeAll();
                emit(delivery, second.topic);
                if (delivery.has("opaque") && !mended.get()) {
                    throw new IllegalStateException();
                }
            });
            first.send("a", "b", "opaque", "c", "d");
            var context = first.with("messaging.dead-letter.max-retries=1").start();
            eventually(() -> assertThat(first.deadValues()).containsExactly("opaque"));
            awaitEmpty(first.app);
            assertThat(TestKafka.read(TestKafka.bootstrapServers(), second.topic))
                    .map(ConsumerRecord::value)
                    .containsExactly("a", "b", "c", "d");

            // The row stays although the broker has confirmed it, as after a crash of the relay.
            first.jdbc.execute("""
 create function keep() returns trigger as 'begin return null; end' language plpgsql;
 create trigger keep before delete on messaging_outgoing for each row execute function keep()
 """);
            mended.set(true);
            context.getBean(DeadLetters.class).replay(Selection.all(), "ann");
            eventually(() -> assertThat(TestKafka.read(TestKafka.bootstrapServers(), second.topic))
                    .hasSizeGreaterThan(5));
            first.jdbc.execute("drop trigger keep on messaging_outgoing");
            awaitEmpty(first.app);

            second.start();
            second.awaitSettled(
                    TestKafka.read(TestKafka.bootstrapServers(), second.topic).size());
            assertThat(second.applied()).containsExactly("a", "b", "c", "d", "opaque");

            // The next start publishes what was left, although nothing asks for the bean.
            context.close();
            first.jdbc.update("""
    insert into messaging_outgoing (outbox, topic, key_hash, size, sent_at, record_value, headers)
    values (?, ?, 0, 4, 0, 'left', '')
    """, first.group, second.topic);
            first.start();
            second.awaitApplied("a", "b", "c", "d", "opaque", "left");
        }
    }

    @Test
    void requestsOnTwoInstancesThatWriteACommonRowPublishInTheOrderOfTheirCommits() throws Exception {
        String events = TestKafka.newTopic("events", 3);
        ExecutorService threads = Executors.newFixedThreadPool(4);
        try (TestApplication app =
                new TestApplication(POSTGRESQL, 1).source(Shop.class).with("events=" + events)) {
            app.jdbc.execute("""
                    create table counter as select 'key' || n as name, 0 as n from generate_series(0, 2) as n;
                    create table counted (name text, place integer, n text)
                    """);
            List<ConfigurableApplicationContext> instances = List.of(app.start(), app.start());
            List<Callable<Object>> requests = IntStream.range(0, 300)
                    .mapToObj(n -> Executors.callable(
                            () -> instances.get(n % 2).getBean(Shop.class).count("key" + n / 4 % 3, n)))
                    .toList();
            for (Future<Object> request : threads.invokeAll(requests)) {
                request.get();
            }
            instances.get(0).getBean(Shop.class).place("order");
            assertThatIllegalStateException()
                    .isThrownBy(() -> instances.get(0).getBean(Outbox.class).send(events, "key", "value"))
                    .withMessageContaining("needs a transaction");
            awaitEmpty(app);

            Map<String, List<ConsumerRecord<String, String>>> byKey =
                    TestKafka.readOnce(events).stream().collect(Collectors.groupingBy(ConsumerRecord::key));
            assertThat(byKey.get("order")).map(ConsumerRecord::value).containsExactly("{\"id\":\"order\"}");
            for (String key : List.of("key0", "key1", "key2")) {
                assertThat(byKey.get(key))
                        .map(ConsumerRecord::value)
                        .isEqualTo(app.jdbc.queryForList(
                                "select n from counted where name = ? order by place", String.class, key));
                assertThat(byKey.get(key))
                        .map(ConsumerRecord::partition)
                        .containsOnly(TestKafka.send(events, key, "plain").partition());
            }
        } finally {
            threads.shutdown();
        }
    }

    @Test
    void aFullBacklogPausesTheHandlerBlamesNobodyAndHoldsBackNoOtherTopic() {
        // The broker cannot create it on demand, since the name collides with that of another.
        String missing = TestKafka.uniqueName("missing_events");
        TestKafka.broker().createTopic(missing.replace('_', '.'), 1);
        String healthy = TestKafka.newTopic("healthy", 1);
        try (Scenario s = new Scenario(POSTGRESQL)) {
            s.with(
                            "messaging.outbox.max-pending=3",
                            "messaging.batch.size=1",
                            "messaging.dead-letter.max-retries=0",
                            "messaging.dead-letter.on-bypass=stop-handler",
                            "spring.kafka.producer.properties.max.block.ms=300")
                    .script(delivery -> {
                        delivery.writeAll();
                        try {
                            emit(delivery, missing);
                        } catch (RuntimeException e) {
                            throw ApplyItemException.failAndReplayOthers(
                                    List.of(new ItemFailure(delivery.records().get(0), e)));
                        }
                    });
            s.sendKeyed("key", "a", "b", "c", "d", "e");
            var context = s.start();
            Outbox outbox = context.getBean(Outbox.class);
            TransactionTemplate request = context.getBean(TransactionTemplate.class);
            MeterRegistry meters = context.getBean(MeterRegistry.class);

            eventually(() -> assertThat(Scenario.status(context).reason())
                    .contains("outbox is full", missing, "max-pending", "last error"));
            assertThat(s.applied()).containsExactly("a", "b", "c");
            assertThatThrownBy(() -> request.executeWithoutResult(status -> outbox.send(missing, "key", "refused")))
                    .isInstanceOf(TransientDataAccessResourceException.class);
            request.executeWithoutResult(status -> outbox.send(healthy, "key", "flows"));
            eventually(() -> assertThat(published(healthy)).containsExactly("flows"));
            assertThat(meters.get("messaging.outbox.depth")
                            .tag("topic", missing)
                            .gauge()
                            .value())
                    .isEqualTo(3);
            assertThat(meters.get("messaging.outbox.age")
                            .tag("topic", missing)
                            .gauge()
                            .value())
                    .isPositive();
            assertThat(meters.get("messaging.outbox.last.error").gauge().getId().getTag("exception"))
                    .startsWith("org.apache.kafka");

            TestKafka.broker().deleteTopic(missing.replace('_', '.'));
            s.awaitApplied("a", "b", "c", "d", "e");
            awaitEmpty(s.app);
            assertThat(published(missing)).containsExactly("a", "b", "c", "d", "e");
            assertThat(s.deadValues()).isEmpty();
            assertThat(s.inbox()).isZero();
        }
    }
}
