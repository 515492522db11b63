package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.support.TestDatabase;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ConfigurableApplicationContext;

class MariaDbTest {

    static Stream<TestDatabase> drivers() {
        return TestDatabase.available().stream()
                .filter(database -> database == TestDatabase.MARIADB || database == TestDatabase.MYSQL_DRIVER);
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("drivers")
    void poisonIsDeadLetteredAndARetrySurvivesARestart(TestDatabase database) {
        try (Scenario s = new Scenario(database).with("messaging.dead-letter.max-retries=1000")) {
            s.script(delivery -> {
                delivery.writeAllAndNamePoison();
                if (delivery.has("flaky") && delivery.instance() == 1) {
                    throw new IllegalStateException();
                }
            });
            s.send(List.of(
                    s.record(0, "a", "flaky a1"),
                    s.record(0, "A", "poison"),
                    s.record(0, "a", "a2"),
                    s.record(0, "A", "A2")));
            ConfigurableApplicationContext first = s.start();
            s.awaitApplied("A2");

            first.close();
            s.start();

            s.awaitSettled(4);
            assertThat(s.applied()).containsExactly("A2", "flaky a1", "a2");
            assertThat(s.deadValues()).containsExactly("poison");
        }
    }

    /** It changes a setting of the shared server, so no test of this class is concurrent. */
    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("drivers")
    void aRecordThatIsTooLargeWaitsUncutUntilTheNamedSettingIsRaised(TestDatabase database) {
        try (Scenario s = new Scenario(database)) {
            String large = "poison" + "x".repeat(2 << 20);
            s.script(delivery -> {
                if (delivery.has("poison")) {
                    throw ApplyItemException.deadLetterAndReplayOthers(delivery.startingWith("poison"));
                }
                delivery.writeAll();
            });
            s.send(large, "A");
            long limit = s.jdbc.queryForObject("select @@global.max_allowed_packet", Long.class);
            try {
                s.jdbc.execute("set global max_allowed_packet = " + (1 << 20));
                ConfigurableApplicationContext context = s.start();

                eventually(() -> assertThat(s.logs.errors())
                        .hasSizeGreaterThan(1)
                        .allMatch(line -> line.contains(s.topic + "-0@0")
                                && line.contains("max_allowed_packet is 1048576. Raise it")));
                context.close();
                assertThat(s.position()).isZero();
                assertThat(s.committed()).isZero();
                assertThat(s.applied()).isEmpty();
            } finally {
                s.jdbc.execute("set global max_allowed_packet = " + limit);
            }
            s.start();

            s.awaitSettled(2);
            assertThat(s.applied()).containsExactly("A");
            assertThat(s.app.jdbc.queryForObject("select record_value from messaging_dead_letter", byte[].class))
                    .isEqualTo(large.getBytes(UTF_8));
        }
    }
}
