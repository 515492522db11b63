package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Scenario.numbered;
import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.support.TestDatabase.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.rules.FailureRuleCustomizer;
import io.messagingfailure.support.TestKafka;
import java.io.Serial;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.util.backoff.FixedBackOff;

/** The switch that docs/migrating.md describes. */
class MigrationTest {

    static class InvalidOrderException extends RuntimeException {
        @Serial
        private static final long serialVersionUID = 1L;
    }

    static class OrderService {

        @Autowired
        private JdbcTemplate jdbc;

        @Value("${spring.profiles.active}")
        private String version;

        void apply(String order) {
            if (order.startsWith("invalid")) {
                throw new InvalidOrderException();
            }
            jdbc.update(
                    "insert into applied (n, item, version) values (?, ?, ?)", Delivery.nextWrite(), order, version);
        }
    }

    @Profile("before")
    static class Before {

        @Autowired
        private OrderService service;

        @KafkaListener(id = "${orders.group}", topics = "${orders.topic}")
        void handle(String order) {
            service.apply(order);
        }

        @Bean
        DefaultErrorHandler errorHandler(KafkaTemplate<?, ?> template) {
            var recoverer = new DeadLetterPublishingRecoverer(template);
            var errorHandler = new DefaultErrorHandler(recoverer, new FixedBackOff(1_000, 3));
            errorHandler.addNotRetryableExceptions(InvalidOrderException.class);
            return errorHandler;
        }
    }

    @Profile("after")
    static class After {

        @Autowired
        private OrderService service;

        @BatchHandler(name = "orders", groupId = "${orders.group}", topics = "${orders.topic}")
        void handle(List<String> orders) {
            orders.forEach(service::apply);
        }

        @Bean
        FailureRuleCustomizer failureRules() {
            return rules -> rules.on(InvalidOrderException.class).isolateBatchMembers();
        }
    }

    private final List<String> sent = new ArrayList<>();

    private static Scenario scenario() {
        Scenario s = new Scenario(POSTGRESQL, 2).withHandler(After.class);
        s.app.source(OrderService.class, Before.class);
        s.jdbc.execute("alter table applied add column version text");
        TestKafka.broker().createTopic(s.topic + "-dlt", 2);
        return s.with(
                "orders.topic=" + s.topic,
                "orders.group=" + s.group,
                "spring.kafka.consumer.group-id=not-the-listeners",
                "spring.kafka.consumer.auto-offset-reset=earliest");
    }

    private static ConfigurableApplicationContext start(Scenario s, String version) {
        return s.with("spring.profiles.active=" + version).start();
    }

    private String[] send(Scenario s, String prefix, int count) {
        String[] orders = numbered(prefix, count);
        s.spread(2, orders);
        sent.addAll(List.of(orders));
        return orders;
    }

    private void awaitCommitted(Scenario s) {
        eventually(() -> assertThat(s.committed()).isEqualTo(sent.size()));
    }

    private static long overtaken(ConfigurableApplicationContext context) {
        return context.getBean(DeadLetters.class)
                .replay(Selection.all().asDryRun(), "ann")
                .overtaken();
    }

    private static List<String> appliedBy(Scenario s, String version) {
        return s.jdbc.queryForList("select item from applied where version = ?", String.class, version);
    }

    @Test
    @Execution(CONCURRENT)
    void aHandlerGoesOnWhereTheListenerStoppedAndTheOtherWayRound() {
        try (Scenario s = scenario()) {
            String[] first = send(s, "first", 10);
            send(s, "invalid for the listener", 1);
            ConfigurableApplicationContext listener = start(s, "before");
            awaitCommitted(s);
            listener.close();

            String[] second = send(s, "second", 10);
            String invalid = "invalid for the handler";
            s.sendKeyed("key", invalid);
            sent.add(invalid);
            s.jdbc.execute("alter table applied add constraint not_yet check (item <> 'waiting0')");
            String[] waiting = send(s, "waiting", 1);
            ConfigurableApplicationContext handler = start(s.with("messaging.dead-letter.max-retries=1000"), "after");
            awaitCommitted(s);
            eventually(() -> assertThat(s.inbox()).isOne());
            s.jdbc.execute("alter table applied drop constraint not_yet");
            s.awaitSettled(sent.size());
            assertThat(overtaken(handler)).isZero();
            handler.close();
            String[] third = send(s, "third", 10);
            listener = start(s, "before");
            awaitCommitted(s);
            listener.close();

            String[] fourth = send(s, "fourth", 10);
            handler = start(s, "after");
            s.awaitSettled(sent.size());

            assertThat(appliedBy(s, "before")).hasSize(20).contains(first).contains(third);
            assertThat(appliedBy(s, "after"))
                    .hasSize(21)
                    .contains(second)
                    .contains(waiting)
                    .contains(fourth);
            assertThat(s.deadValues()).containsExactly(invalid);
            assertThat(overtaken(handler))
                    .as("the listener may have handled its key")
                    .isOne();
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aMixedRollOutAndItsReversalSkipNothingAndDoNotReadTheTopicAgain() {
        try (Scenario s = scenario()) {
            String[] early = send(s, "early", 10);
            ConfigurableApplicationContext listener = start(s, "before");
            awaitCommitted(s);

            ConfigurableApplicationContext handler = start(s, "after");
            sendUntilBothWork(s, "rolling out");
            send(s, "as the listener stops", 100);
            listener.close();
            awaitCommitted(s);

            start(s, "before");
            sendUntilBothWork(s, "rolling back");
            send(s, "as the handler stops", 100);
            handler.close();
            send(s, "last", 10);

            awaitCommitted(s);
            assertThat(s.applied()).containsAll(sent).containsOnlyOnce(early);
        }
    }

    /** Keeps traffic flowing through the rebalance, until each version has applied some of it. */
    private void sendUntilBothWork(Scenario s, String prefix) {
        eventually(() -> {
            send(s, prefix + sent.size() + "-", 4);
            assertThat(appliedBy(s, "before")).anyMatch(order -> order.startsWith(prefix));
            assertThat(appliedBy(s, "after")).anyMatch(order -> order.startsWith(prefix));
        });
    }
}
