package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Scenario.numbered;
import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.e2e.Waits.throughout;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.support.TestDatabase;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ConfigurableApplicationContext;

class InboxTest {

    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @MethodSource("modes")
    @Execution(CONCURRENT)
    @interface InEachMode {}

    private volatile boolean mended;

    static Stream<Arguments> modes() {
        return TestDatabase.endToEnd().stream()
                .flatMap(database -> Stream.of("on-failure", "always").map(mode -> Arguments.of(database, mode)));
    }

    /** Values that start with "flaky" fail until the test mends them. */
    private Scenario scenario(TestDatabase database, String mode) {
        return new Scenario(database)
                .with("messaging.inbox.mode=" + mode, "messaging.dead-letter.max-retries=1000")
                .script(delivery -> {
                    delivery.writeAll();
                    if (delivery.has("flaky") && !mended) {
                        throw new IllegalStateException();
                    }
                });
    }

    @InEachMode
    void aRetryAndTheLaterMessagesOfItsKeySurviveARestartWhileOtherKeysDoNotWait(TestDatabase database, String mode) {
        try (Scenario s = scenario(database, mode)) {
            s.send(List.of(s.record(0, "a", "flaky a1"), s.record(0, "b", "b1"), s.record(0, "a", "a2")));
            ConfigurableApplicationContext first = s.start();
            s.awaitApplied("b1");
            s.send(List.of(s.record(0, "a", "a3"), s.record(0, "b", "b2")));
            s.awaitApplied("b1", "b2");

            first.close();
            assertThat(s.committed()).isEqualTo(5);
            assertThat(s.jdbc.queryForList("select retries > 0 from messaging_inbox order by seq", Boolean.class))
                    .containsExactly(true, false, false);
            s.sendKeyed("a", "a4");
            mended = true;
            s.start();

            s.awaitSettled(6);
            assertThat(s.applied()).containsExactly("b1", "b2", "flaky a1", "a2", "a3", "a4");
            assertThat(s.deadValues()).isEmpty();
        }
    }

    @InEachMode
    void aFullInboxPausesConsumptionUntilThereIsRoom(TestDatabase database, String mode) {
        try (Scenario s = scenario(database, mode).with("messaging.inbox.max-pending=5", "messaging.batch.size=3")) {
            String[] values = numbered("flaky", 30);
            s.sendKeyed("a", values);

            ConfigurableApplicationContext context = s.start();

            eventually(() -> assertThat(Scenario.status(context).reason()).contains("messaging.inbox.max-pending"));
            throughout(ofSeconds(1), () -> {
                assertThat(s.inbox()).isEqualTo(5);
                assertThat(s.position()).isEqualTo(5);
            });
            mended = true;
            s.awaitSettled(30);
            assertThat(s.applied()).containsExactly(values);
            Scenario.awaitState(context, HandlerState.RUNNING);
        }
    }

    @InEachMode
    void aPartitionThatIsRevokedAndHandedBackDuringACallTakesEffectOnce(TestDatabase database, String mode) {
        try (Scenario s = scenario(database, mode).withConsumer("max.poll.interval.ms=2000")) {
            Gate call = s.gate();
            s.script(delivery -> {
                delivery.writeAll();
                call.pass();
            });
            s.send("A", "B");
            s.start();
            call.awaitArrival();
            s.send("C");

            Visitor.join(s).close();
            eventually(() -> assertThat(s.members())
                    .singleElement()
                    .matches(member -> !member.assignment().topicPartitions().isEmpty()));
            call.open();
            s.send("D");

            s.awaitSettled(4);
            assertThat(s.applied()).containsExactly("A", "B", "C", "D");
        }
    }

    @InEachMode
    void aStaleOwnerIsFencedAndItsWritesRollBack(TestDatabase database, String mode) {
        try (Scenario s = scenario(database, mode).withConsumer("max.poll.interval.ms=2000")) {
            Gate staleCall = s.gate();
            s.script(delivery -> {
                delivery.values().forEach(value -> delivery.write(value + " by " + delivery.instance()));
                if (delivery.instance() == 1) {
                    staleCall.pass();
                }
            });
            s.send("A", "B");
            s.start();
            staleCall.awaitArrival();

            s.start();
            s.awaitApplied("A by 2", "B by 2");
            staleCall.open();

            eventually(() ->
                    assertThat(s.logs.about("was fenced and has rolled back")).hasSize(1));
            s.awaitSettled(2);
            assertThat(s.applied()).containsExactly("A by 2", "B by 2");
            assertThat(s.reports.of(LaneListener.Count.HANDLED)).isEqualTo(2);
            assertThat(s.reports.of(LaneListener.Count.RETRIED)).isZero();
        }
    }
}
