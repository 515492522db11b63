package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.support.TestDatabase.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.ApplyItemException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.DataAccessException;

/** Trouble of the store's database that is over, or only partial, by the time that the lane looks. */
class DatabaseTroubleTest {

    @ParameterizedTest
    @ValueSource(strings = {"names", "acknowledges", "throws"})
    @Execution(CONCURRENT)
    void aLostConnectionBlamesNoMessageWhateverTheHandlerMakesOfIt(String reaction) {
        try (Scenario s = new Scenario(POSTGRESQL)) {
            s.withRules(rules -> rules.on(DataAccessException.class).discard()).script(delivery -> {
                try {
                    if (s.calls.size() <= 2) {
                        delivery.jdbc().execute("select pg_terminate_backend(pg_backend_pid())");
                    }
                    delivery.writeAll();
                } catch (DataAccessException e) {
                    throw switch (reaction) {
                        case "names" -> ApplyItemException.deadLetterAndReplayOthers(ApplyItemException.index(0));
                        case "acknowledges" ->
                            ApplyItemException.deadLetterAndAckOthers(e, ApplyItemException.index(0));
                        default -> e;
                    };
                }
            });
            s.sendKeyed("key", "A", "B");

            s.start();

            s.awaitSettled(2);
            assertThat(s.applied()).containsExactly("A", "B");
            assertThat(s.deadValues()).isEmpty();
        }
    }

    @Test
    @Execution(CONCURRENT)
    void healthyTrafficFlowsWhileTheTableOfDeadLettersIsLocked() throws SQLException {
        try (Scenario s = new Scenario(POSTGRESQL);
                Connection migration = s.app.database.dataSource().getConnection();
                Statement statement = migration.createStatement()) {
            s.send("A");
            s.start();
            s.awaitSettled(1);
            migration.setAutoCommit(false);
            statement.execute("lock table messaging_dead_letter");

            s.send("poison");
            eventually(() -> assertThat(s.inbox()).isOne());
            s.send("B");

            s.awaitApplied("A", "B");
            migration.rollback();
            s.awaitSettled(3);
            assertThat(s.deadValues()).containsExactly("poison");
        }
    }
}
