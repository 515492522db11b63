package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.e2e.Waits.throughout;
import static io.messagingfailure.support.TestDatabase.H2;
import static io.messagingfailure.support.TestDatabase.POSTGRESQL;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.support.Suite;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;

/** A call that is running when its partition moves, or its application stops. */
class HandoverTest {

    @Test
    @Execution(CONCURRENT)
    @Tag(Suite.SLOW)
    void shutdownWaitsForTheCallAsLongAsTheLifecycleAllows() {
        try (Scenario s = new Scenario(POSTGRESQL).with("spring.lifecycle.timeout-per-shutdown-phase=60s")) {
            ConfigurableApplicationContext context = startCallOf(s, 11_000);

            context.close();

            assertThat(s.applied()).containsExactly("A");
            assertThat(s.committed()).isOne();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"spring.lifecycle.timeout-per-shutdown-phase=500ms", "messaging.batch.timeout=2s"})
    @Execution(CONCURRENT)
    void shutdownInterruptsACallWhoseTimeIsUpAndBlamesNobody(String limit) {
        try (Scenario s = new Scenario(H2).with(limit)) {
            ConfigurableApplicationContext context = startCallOf(s, 8_000);

            context.close();

            assertThat(s.applied()).isEmpty();
            assertThat(s.position()).isZero();
            assertThat(s.inbox()).isZero();
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aHandlerThatStopsItselfDoesNotWaitForItsOwnCall() {
        try (Scenario s = new Scenario(H2)) {
            s.script(delivery -> {
                delivery.context().getBean(Handlers.class).stop(s.group);
                delivery.writeAll();
            });
            s.send("A");

            ConfigurableApplicationContext context = s.start();

            s.awaitApplied("A");
            Scenario.awaitState(context, HandlerState.NOT_STARTED);
        }
    }

    private static ConfigurableApplicationContext startCallOf(Scenario s, long millis) {
        CountDownLatch started = new CountDownLatch(1);
        s.script(delivery -> {
            started.countDown();
            Thread.sleep(millis);
            delivery.writeAll();
        });
        ConfigurableApplicationContext context = s.start();
        s.send("A");
        eventually(() -> assertThat(started.getCount()).isZero());
        return context;
    }

    @ParameterizedTest
    @ValueSource(strings = {"session.timeout.ms=2500", "group.protocol=consumer"})
    @Execution(CONCURRENT)
    @Tag(Suite.SLOW)
    void revocationWaitsForTheCall(String protocol) {
        try (Scenario s = new Scenario(POSTGRESQL, 2).withConsumer(protocol)) {
            Gate slow = s.gate();
            List<String> outside = new CopyOnWriteArrayList<>();
            s.script(delivery -> {
                if (delivery.instance() == 1) {
                    slow.pass();
                }
                outside.addAll(delivery.values());
            });
            s.with("messaging.batch.max-wait=2s", "messaging.batch.size=2").spread(2, "x1", "y1");
            s.start();
            slow.awaitArrival();

            s.start();
            s.spread(2, "x2", "y2");
            eventually(() -> assertThat(s.members()).hasSize(2));
            throughout(ofSeconds(5), () -> assertThat(s.calls).hasSize(1));
            slow.open();

            s.awaitSettled(4);
            assertThat(outside).hasSize(4).containsSubsequence("x1", "x2").containsSubsequence("y1", "y2");
        }
    }

    @Test
    @Execution(CONCURRENT)
    @Tag(Suite.SLOW)
    void aCallThatOutlastsWhatTheGroupAllowsLosesItsPartitionAndCommitsNothingButCountsNoCrash() {
        try (Scenario s = new Scenario(POSTGRESQL).withConsumer("max.poll.interval.ms=6000")) {
            Gate slow = s.gate();
            s.script(delivery -> {
                delivery.write("A by " + delivery.instance());
                if (delivery.instance() == 1) {
                    slow.pass();
                }
            });
            s.send("A");
            ConfigurableApplicationContext first = s.start();
            slow.awaitArrival();

            s.start();

            s.awaitApplied("A by 2");
            assertThat(s.jdbc.queryForObject("select crashes from messaging_position", Integer.class))
                    .isZero();
            slow.open();
            first.close();
            assertThat(s.applied()).containsExactly("A by 2");
        }
    }
}
