package io.messagingfailure.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.support.TestDatabase;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** With no retries, a bad row is a dead letter at once. The transient rule would keep it for an hour. */
class BadRowTest {

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("io.messagingfailure.e2e.MariaDbTest#drivers")
    void aRowThatMariaDbRefusesIsNoOutage(TestDatabase database) {
        try (Scenario s = new Scenario(database).with("messaging.dead-letter.max-retries=0")) {
            s.jdbc.execute("create table notes (text longtext)");
            s.jdbc.execute("create trigger refuse before insert on notes for each row signal sqlstate '45000'");
            s.script(delivery -> {
                if (delivery.has("refused")) {
                    delivery.jdbc().update("insert into notes values (?)", "text");
                }
                if (delivery.has("evicted")) {
                    // The pool closes a connection that reports this state.
                    delivery.jdbc().execute("signal sqlstate '0A000'");
                }
                delivery.writeAll();
            });
            s.send("A", "refused", "evicted", "B");

            s.start();

            s.awaitSettled(4);
            assertThat(s.applied()).containsExactly("A", "B");
            assertThat(s.deadValues()).containsExactlyInAnyOrder("refused", "evicted");
        }
    }
}
