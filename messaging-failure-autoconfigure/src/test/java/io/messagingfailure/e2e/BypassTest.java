package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Scenario.numbered;
import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.e2e.Waits.throughout;
import static io.messagingfailure.support.TestDatabase.POSTGRESQL;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.internal.port.LaneListener.Count;
import io.messagingfailure.local.LocalDatabase;
import io.messagingfailure.local.LocalPostgres;
import io.messagingfailure.support.Suite;
import io.messagingfailure.support.TestDatabase;
import java.io.Serial;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.MemberDescription;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DataAccessException;

class BypassTest {

    static class GatewayDownException extends RuntimeException {
        @Serial
        private static final long serialVersionUID = 1L;
    }

    private volatile boolean gatewayUp;

    private Scenario behindAGateway(int partitions) {
        return new Scenario(POSTGRESQL, partitions)
                .with(
                        "messaging.dead-letter.bypass-for=" + GatewayDownException.class.getName(),
                        "messaging.dead-letter.max-retries=0")
                .script(delivery -> {
                    delivery.writeAll();
                    if (!gatewayUp) {
                        throw new GatewayDownException();
                    }
                });
    }

    private static void assertNothingMoved(Scenario s) {
        assertThat(s.applied()).isEmpty();
        assertThat(s.inbox()).isZero();
        assertThat(s.deadValues()).isEmpty();
        assertThat(s.position()).isZero();
        assertThat(s.committed()).isZero();
    }

    @Test
    @Execution(CONCURRENT)
    void aBypassPausesTheHandlerWhichResumesByItself() {
        try (Scenario s = behindAGateway(1)) {
            s.send("A", "B");

            ConfigurableApplicationContext context = s.start();

            eventually(() -> assertThat(s.reports.of(Count.BYPASSED)).isGreaterThan(20));
            assertThat(Scenario.status(context).state()).isEqualTo(HandlerState.PAUSED);
            assertThat(s.logs.about("spends no retry"))
                    .isNotEmpty()
                    .allMatch(line -> line.contains(GatewayDownException.class.getName()));
            assertNothingMoved(s);
            gatewayUp = true;
            s.awaitSettled(2);
            assertThat(s.applied()).containsExactly("A", "B");
            assertThat(s.reports.of(Count.RETRIED)).isZero();
            Scenario.awaitState(context, HandlerState.RUNNING);
        }
    }

    @ParameterizedTest
    @CsvSource({"stop-handler,true", "stop-application,false"})
    @Execution(CONCURRENT)
    void aBypassCanStopTheHandlerOrTheApplication(String onBypass, boolean applicationLives) {
        try (Scenario s = behindAGateway(1).with("messaging.dead-letter.on-bypass=" + onBypass)) {
            s.send("A", "B");

            ConfigurableApplicationContext context = s.start();

            eventually(() -> {
                assertThat(s.logs.errors())
                        .anyMatch(line ->
                                line.contains("STOPPED") && line.contains(GatewayDownException.class.getName()));
                assertThat(s.members()).isEmpty();
                assertThat(context.isActive()).isEqualTo(applicationLives);
            });
            throughout(ofMillis(500), () -> assertThat(context.isActive()).isEqualTo(applicationLives));
            assertThat(s.calls).hasSize(1);
            assertNothingMoved(s);
            gatewayUp = true;
            s.start();
            s.awaitApplied("A", "B");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "partition.assignment.strategy=org.apache.kafka.clients.consumer.RangeAssignor",
                "partition.assignment.strategy=org.apache.kafka.clients.consumer.CooperativeStickyAssignor",
                "group.protocol=consumer group.remote.assignor=range",
                "group.protocol=consumer group.remote.assignor=uniform"
            })
    @Execution(CONCURRENT)
    void noPauseOutlivesItsCauseWhenAMemberJoinsAndLeaves(String assignor) {
        String[] properties = assignor.split(" ");
        // The batches are small, so that the buffer fills and the consumer pauses too.
        try (Scenario s = behindAGateway(4).withConsumer(properties).with("messaging.batch.size=2")) {
            String[] values = numbered("item", 40);
            s.spread(4, values);
            Scenario.awaitState(s.start(), HandlerState.PAUSED);

            Visitor.join(s, properties).close();
            eventually(() -> assertThat(s.members())
                    .singleElement()
                    .matches(member -> member.assignment().topicPartitions().size() == 4));
            assertNothingMoved(s);
            gatewayUp = true;

            s.awaitSettled(40);
            assertThat(s.applied()).containsExactlyInAnyOrder(values);
        }
    }

    @ParameterizedTest
    @CsvSource({"classic,back-off", "classic,handler", "consumer,back-off", "consumer,handler"})
    @Execution(CONCURRENT)
    @Tag(Suite.SLOW)
    void tenSecondsOfWaitingKeepAMembershipThatAllowsThree(String protocol, String waiter) {
        try (Scenario s = new Scenario(POSTGRESQL)
                .with("messaging.batch.size=1")
                .withConsumer("group.protocol=" + protocol, "max.poll.interval.ms=3000")
                .withRules(rules -> rules.on(GatewayDownException.class)
                        .retry(ofSeconds(10))
                        .deadLetter())) {
            s.script(delivery -> {
                delivery.writeAll();
                if (s.calls.size() == 1 && waiter.equals("handler")) {
                    Thread.sleep(10_000);
                } else if (s.calls.size() == 1) {
                    throw new GatewayDownException();
                }
            });
            s.send(numbered("item", 10));
            s.start();
            eventually(() -> assertThat(s.calls).isNotEmpty());
            List<MemberDescription> members = s.members();
            String claim = owner(s);

            s.awaitSettled(10);

            assertThat(s.members()).hasSize(1).isEqualTo(members);
            assertThat(owner(s)).isEqualTo(claim);
            assertThat(s.applied()).containsExactly(numbered("item", 10));
        }
    }

    private static String owner(Scenario s) {
        return s.jdbc.queryForObject("select owner from messaging_position", String.class);
    }

    /** Only a lane that ends by itself releases its row. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @Execution(CONCURRENT)
    void closingDuringALongBackOffDoesNotWaitForItAndSpendsNoAttempt(boolean bypassed) {
        try (Scenario s = new Scenario(POSTGRESQL)
                .with("messaging.dead-letter.backoff.initial=1h", "messaging.dead-letter.backoff.max=1h")
                .withRules(
                        bypassed
                                ? rules -> rules.bypassFor(GatewayDownException.class)
                                : rules -> rules.on(GatewayDownException.class)
                                        .retry(ofHours(1))
                                        .deadLetter())
                .script(delivery -> {
                    throw new GatewayDownException();
                })) {
            s.send("A");
            ConfigurableApplicationContext context = s.start();
            eventually(() -> assertThat(s.reports.of(bypassed ? Count.BYPASSED : Count.RETRIED))
                    .isOne());

            assertThat(CompletableFuture.runAsync(context::close)).succeedsWithin(ofSeconds(9));

            assertThat(owner(s)).isNull();
            assertThat(s.calls).hasSize(1);
            assertNothingMoved(s);
        }
    }

    @Test
    @Execution(CONCURRENT)
    @Tag(Suite.SLOW)
    void recordsOutliveADatabaseThatIsDownThroughARestart() {
        try (LocalPostgres server = LocalPostgres.start()) {
            LocalDatabase database = server.createDatabase();
            try (Scenario s =
                    new Scenario(new TestDatabase.Fresh(database.url(), database.user(), database.password()), 1)) {
                s.with("messaging.dead-letter.max-retries=0", "spring.datasource.hikari.connection-timeout=1000");
                s.send("before");
                ConfigurableApplicationContext first = s.start();
                s.awaitSettled(1);

                server.stop();
                s.send(numbered("item", 10));
                eventually(() -> assertThat(s.logs.errors())
                        .anyMatch(line -> line.contains("Bypassed the loss of the store's database")));
                first.close();
                Scenario.awaitState(s.start(), HandlerState.PAUSED);
                assertThat(s.committed()).isOne();
                server.startAgain();

                s.awaitSettled(11);
                assertThat(s.applied()).hasSize(11).startsWith("before").endsWith(numbered("item", 10));
                assertThat(s.deadValues()).isEmpty();
            }
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aBypassedFailureIsBypassedEvenIfItsCallLostTheConnection() {
        try (Scenario s = behindAGateway(1)) {
            s.script(delivery -> {
                try {
                    delivery.jdbc().execute("select pg_terminate_backend(pg_backend_pid())");
                } catch (DataAccessException e) {
                    throw new GatewayDownException();
                }
            });
            s.send("A");

            s.start();

            eventually(() -> assertThat(s.reports.of(Count.BYPASSED)).isGreaterThan(2));
            assertThat(s.logs.about("spends no retry")).anyMatch(line -> line.contains("GatewayDownException"));
            assertNothingMoved(s);
        }
    }
}
