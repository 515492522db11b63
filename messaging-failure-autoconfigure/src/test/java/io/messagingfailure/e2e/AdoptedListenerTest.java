package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.e2e.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.support.TestDatabase;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.Acknowledgment;

/** What an adopted listener does that takes a broker and threads to show. */
class AdoptedListenerTest {

    static class Orders {
        @Autowired
        private JdbcTemplate jdbc;

        @KafkaListener(id = "${handler}", topics = "${topic}")
        void handle(String order) {
            jdbc.update("insert into applied values (?, ?)", Delivery.nextWrite(), order);
        }
    }

    static class Meeting {
        private final CountDownLatch all = new CountDownLatch(4);

        @Autowired
        private JdbcTemplate jdbc;

        @KafkaListener(id = "${handler}", topics = "${topic}", properties = "auto.offset.reset=earliest")
        void handle(String order) throws InterruptedException {
            all.countDown();
            if (all.await(Waits.PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
                jdbc.update("insert into applied values (?, ?)", Delivery.nextWrite(), order);
            }
        }
    }

    static class AcknowledgesLater {
        final CompletableFuture<Acknowledgment> first = new CompletableFuture<>();

        @KafkaListener(id = "${handler}", topics = "${topic}", properties = "auto.offset.reset=earliest")
        void handle(String order, Acknowledgment acknowledgment) {
            first.complete(acknowledgment);
        }
    }

    private static Scenario scenario(Class<?> listener) {
        return new Scenario(TestDatabase.POSTGRESQL).withHandler(listener).with("messaging.listeners.adopt=*");
    }

    private static MessageListenerContainer container(Scenario s, ConfigurableApplicationContext context) {
        return context.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer(s.group);
    }

    @Test
    @Execution(CONCURRENT)
    void itGoesOnFromTheListenersOffsetAndSettlesManyRecordsAtOnce() {
        try (Scenario s = scenario(Orders.class)) {
            s.with("spring.kafka.consumer.group-id=other", "spring.kafka.consumer.auto-offset-reset=earliest");
            s.send("before");
            ConfigurableApplicationContext listener =
                    s.with("messaging.listeners.adopt=").start();
            eventually(() -> assertThat(s.committed()).isOne());
            listener.close();
            String[] later = Scenario.numbered("after", 200);
            s.send(later);

            s.with("messaging.listeners.adopt=" + s.group).start();

            s.awaitSettled(201);
            assertThat(s.applied()).hasSize(201).startsWith("before").endsWith(later);
            assertThat(s.jdbc.queryForObject("select fence from messaging_position", Long.class))
                    .as("settlements")
                    .isLessThan(50);
            assertThat(s.logs.about("adopts"))
                    .singleElement()
                    .asString()
                    .contains(
                            "Orders.handle",
                            "at least once, because it is not @Transactional",
                            "container's error handler");
        }
    }

    @Test
    @Execution(CONCURRENT)
    void theRegistryStartsPausesAndStopsIt() {
        try (Scenario s = scenario(Orders.class).with("spring.kafka.listener.auto-startup=false")) {
            s.send("too early for latest");
            MessageListenerContainer container = container(s, s.start());
            assertThat(container.isRunning()).isFalse();

            container.start();
            assertThat(container.isRunning()).isTrue();
            eventually(() ->
                    assertThat(container.getAssignedPartitions()).containsExactly(new TopicPartition(s.topic, 0)));
            s.awaitSettled(1);
            s.send("a");
            s.awaitApplied("a");

            container.pause();
            eventually(() -> assertThat(container.isContainerPaused()).isTrue());
            s.send("b");
            throughout(Duration.ofMillis(500), () -> assertThat(s.applied()).containsExactly("a"));
            container.resume();
            s.awaitApplied("a", "b");

            CompletableFuture<Void> stopped = new CompletableFuture<>();
            container.stop(() -> stopped.complete(null));
            assertThat(container.isRunning()).isFalse();
            assertThat(stopped).succeedsWithin(Waits.PATIENCE);
            assertThat(s.members()).isEmpty();
            assertThat(s.committed()).isEqualTo(3);

            s.send("c");
            container.start();
            s.awaitApplied("a", "b", "c");
        }
    }

    @Test
    @Execution(CONCURRENT)
    void parallelismRunsItsKeysAtOnce() {
        try (Scenario s = scenario(Meeting.class)) {
            s.send(Stream.of("a", "b", "c", "d")
                    .map(key -> s.record(0, key, key))
                    .toList());

            s.with("messaging.handlers." + s.group + ".parallelism=4").start();

            s.awaitSettled(4);
            assertThat(s.applied()).containsExactlyInAnyOrder("a", "b", "c", "d");
        }
    }

    @Test
    @Execution(CONCURRENT)
    void anAcknowledgmentFromAnotherThreadAfterTheCallStopsIt() {
        try (Scenario s = scenario(AcknowledgesLater.class).with("spring.kafka.listener.ack-mode=manual")) {
            s.send("a");
            ConfigurableApplicationContext context = s.start();
            s.awaitSettled(1);

            context.getBean(AcknowledgesLater.class).first.join().acknowledge();

            Scenario.awaitState(context, HandlerState.STOPPED);
            assertThat(Scenario.status(context).reason())
                    .contains("after it had returned", "messaging.listeners.exclude");
            assertThat(container(s, context).isInExpectedState()).isFalse();
            assertThat(s.logs.about("returned before it acknowledged")).hasSize(1);
        }
    }
}
