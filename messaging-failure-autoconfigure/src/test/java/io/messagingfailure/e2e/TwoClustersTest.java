package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.support.TestDatabase.H2;
import static io.messagingfailure.support.TestDatabase.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.local.LocalKafka;
import io.messagingfailure.local.LocalProxy;
import io.messagingfailure.support.Suite;
import io.messagingfailure.support.TestKafka;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;

/** One database, and a topic of the same name on two real clusters. */
@Tag(Suite.SLOW)
class TwoClustersTest {

    private static final LocalKafka A = TestKafka.broker();
    private static LocalKafka b;

    @BeforeAll
    static void startSecondCluster() {
        b = LocalKafka.start();
    }

    @AfterAll
    static void stopSecondCluster() {
        b.close();
    }

    @Test
    @Execution(CONCURRENT)
    void anEmptyClusterJustStartsAndTheWayBackGoesOnFromTheOldPosition() {
        try (Scenario s = new Scenario(POSTGRESQL)) {
            handleOnA(s, "a1", "a2", "a3");
            b.createTopic(s.topic, 1);

            ConfigurableApplicationContext onB = s.on(b).start();
            send(b, s, 0, "b1");
            s.awaitApplied("a1", "a2", "a3", "b1");
            onB.close();

            ConfigurableApplicationContext onA = s.on(A).start();
            s.send("a4");
            s.awaitApplied("a1", "a2", "a3", "b1", "a4");
            onA.close();

            // This could be a copy of a4.
            send(b, s, 0, "b2");
            Advice.awaitStop(s, s.on(b).start()).follow();
            s.awaitApplied("a1", "a2", "a3", "b1", "a4", "b2");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"with metadata", "without metadata", "not at all"})
    @Execution(CONCURRENT)
    void aMirrorStopsTheHandlerUntilTheCommandHasRun(String offsetsCopied) throws Exception {
        try (Scenario s = new Scenario(H2);
                Admin admin = Admin.create(Map.of("bootstrap.servers", b.bootstrapServers()))) {
            handleOnA(s, "a1", "a2", "a3");
            b.createTopic(s.topic, 1);
            send(b, s, 0, "a1", "a2", "a3", "a4");
            var offsets = new HashMap<>(TestKafka.committed(s.group));
            if (offsetsCopied.equals("without metadata")) {
                offsets.replaceAll((partition, offset) -> new OffsetAndMetadata(offset.offset() - 1));
            }
            if (!offsetsCopied.equals("not at all")) {
                admin.alterConsumerGroupOffsets(s.group, offsets).all().get();
            }

            ConfigurableApplicationContext first = s.on(b).start();
            Advice.awaitStop(s, first);
            first.close();
            // A restart is no decision.
            Advice advice = Advice.awaitStop(s, s.on(b).start());
            assertThat(advice.text()).contains("another cluster", "position was 3", b.bootstrapServers());
            assertThat(s.applied()).containsExactly("a1", "a2", "a3");

            advice.followWith(offsetsCopied.equals("with metadata") ? "--to-current" : "--to-offset 3");
            s.awaitApplied("a1", "a2", "a3", "a4");
        }
    }

    @Test
    @Execution(CONCURRENT)
    void oneCommandDecidesForEveryLaneAndForPartitionsThatOnlyTheMirrorHas() {
        try (Scenario s = new Scenario(POSTGRESQL)) {
            handleOnA(s, "a1", "a2", "a3");
            b.createTopic(s.topic, 3);
            for (int i = 0; i < 3; i++) {
                send(b, s, i, "a" + (i + 1));
            }
            s.with("messaging.handlers." + s.group + ".concurrency=3");

            Advice.awaitStop(s, s.on(b).start()).followWith("--to-latest");

            for (int i = 0; i < 3; i++) {
                send(b, s, i, "b" + i);
            }
            eventually(() -> assertThat(s.applied()).containsExactlyInAnyOrder("a1", "a2", "a3", "b0", "b1", "b2"));
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aSecondApplicationOnAnotherClusterIsRefusedAndTheFirstWorksOn() {
        try (Scenario s = new Scenario(POSTGRESQL)) {
            s.send("a1");
            ConfigurableApplicationContext first = s.on(A).start();
            s.awaitApplied("a1");
            b.createTopic(s.topic, 1);

            ConfigurableApplicationContext second = s.on(b).start();
            send(b, s, 0, "b1");

            assertThat(Advice.awaitStop(s, second).text()).contains("is at work on another cluster", "groupId");
            s.on(A).send("a2");
            s.awaitApplied("a1", "a2");
            assertThat(Scenario.status(first).state()).isEqualTo(HandlerState.RUNNING);
            assertThat(s.logs.about("was fenced")).isEmpty();
        }
    }

    @Test
    @Execution(CONCURRENT)
    void waitingRowsAndDeadLettersMoveAlongEvenAfterACrash() {
        try (Scenario s = new Scenario(POSTGRESQL).with("messaging.dead-letter.max-retries=1000")) {
            s.script(delivery -> {
                if (delivery.instance() == 1 && delivery.has("waits")) {
                    throw new IllegalStateException();
                } else if (delivery.instance() == 1) {
                    delivery.writeAllAndNamePoison();
                } else {
                    delivery.writeAll();
                }
            });
            s.sendKeyed("key", "waits");
            s.send("poison");
            ConfigurableApplicationContext onA = s.on(A).start();
            eventually(() -> assertThat(s.deadValues()).containsExactly("poison"));
            onA.close();
            s.jdbc.update("update messaging_position set owner = 'killed/1'");
            b.createTopic(s.topic, 1);

            ConfigurableApplicationContext onB = s.on(b).start();
            send(b, s, 0, "b1");

            s.awaitApplied("waits", "b1");
            onB.getBean(DeadLetters.class).replay(Selection.all(), "operator");
            s.awaitApplied("waits", "b1", "poison");
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aRowWithNoClusterOpensOnItsOwnLogAndAsksAboutAnother() {
        try (Scenario s = new Scenario(H2)) {
            handleOnA(s, "a1");
            s.jdbc.update("update messaging_position set cluster_id = null");
            b.createTopic(s.topic, 1);
            send(b, s, 0, "a1");

            ConfigurableApplicationContext onB = s.on(b).start();
            Advice.awaitStop(s, onB);
            onB.close();

            s.on(A).send("a2");
            s.on(A).start();
            s.awaitApplied("a1", "a2");
        }
    }

    /** The consumer has lost its metadata, and fetches from the leader that it knew before it gets any again. */
    @Test
    @Execution(CONCURRENT)
    void anotherClusterAtTheSameAddressIsNoticedByTheRunningConsumer(@TempDir Path data) {
        try (LocalKafka first = LocalKafka.start(data.resolve("first"), 0);
                LocalProxy bootstrap = LocalProxy.to(port(first));
                Scenario s = new Scenario(H2).on(first)) {
            ConsumerTap tap = new ConsumerTap(s);
            first.createTopic(s.topic, 1);
            s.send("A", "B");
            ConfigurableApplicationContext context = s.with(
                            "spring.kafka.bootstrap-servers=127.0.0.1:" + bootstrap.port())
                    .start();
            s.awaitApplied("A", "B");

            Gate poll = tap.before("poll");
            poll.awaitArrival();
            bootstrap.drop();
            first.stop();
            try (LocalKafka mirror = LocalKafka.start(data.resolve("mirror"), port(first));
                    context) {
                mirror.createTopic(s.topic, 1);
                s.send("B", "C", "D");
                poll.open();
                eventually(() -> assertThat(tap.polled).contains("D"));
                try (Gate next = tap.before("poll")) {
                    next.awaitArrival();
                }
                bootstrap.restore();

                Advice advice = Advice.awaitStop(s, context);
                assertThat(s.applied()).containsExactly("A", "B");
                advice.followWith("--to-offset 1");
                s.awaitApplied("A", "B", "C", "D");
            }
        }
    }

    private static int port(LocalKafka kafka) {
        return Utils.getPort(kafka.bootstrapServers());
    }

    private static void handleOnA(Scenario s, String... values) {
        s.send(values);
        ConfigurableApplicationContext context = s.on(A).start();
        s.awaitApplied(values);
        context.close();
    }

    private static void send(LocalKafka cluster, Scenario s, int partition, String... values) {
        s.on(cluster)
                .send(Stream.of(values)
                        .map(value -> s.record(partition, "key", value))
                        .toList());
    }
}
