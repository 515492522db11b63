package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.support.TestDatabase.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.zaxxer.hikari.HikariDataSource;
import io.messagingfailure.ApplyItemException;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.local.LocalDatabase;
import io.messagingfailure.local.LocalMariaDb;
import io.messagingfailure.support.Suite;
import io.messagingfailure.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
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
    @Tag(Suite.SLOW)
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

    @Test
    @Execution(CONCURRENT)
    void aReadOnlySpellBlamesNoMessageAndEndsWithoutARestart() throws SQLException {
        try (Scenario s = new Scenario(POSTGRESQL);
                Connection admin = s.app.database.dataSource().getConnection();
                Statement statement = admin.createStatement()) {
            s.withRules(rules -> rules.on(DataAccessException.class).discard()).send("A");
            ConfigurableApplicationContext context = s.start();
            s.awaitSettled(1);
            statement.execute("alter database " + admin.getCatalog() + " set default_transaction_read_only = on");
            context.getBean(HikariDataSource.class).getHikariPoolMXBean().softEvictConnections();

            s.send("B");
            eventually(() -> assertThat(s.logs.about("read-only")).isNotEmpty());
            statement.execute("alter database " + admin.getCatalog() + " reset default_transaction_read_only");

            s.awaitApplied("A", "B");
        }
    }

    static Stream<TestDatabase> mariaDb() {
        return TestDatabase.available().stream().filter(kind -> kind == TestDatabase.MARIADB);
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("mariaDb")
    @Execution(CONCURRENT)
    @Tag(Suite.SLOW)
    void handlersWaitForAServerThatHasTooManyConnectionsAtStartUp(TestDatabase kind) throws SQLException {
        try (LocalMariaDb server = LocalMariaDb.start()) {
            LocalDatabase database = server.createDatabase();
            try (Scenario s =
                    new Scenario(new TestDatabase.Fresh(database.url(), database.user(), database.password()), 1)) {
                s.send("A");
                s.jdbc.execute("set global max_connections = 10");
                List<Connection> others = new ArrayList<>();
                Throwable refusal = catchThrowable(() -> {
                    while (others.size() < 20) {
                        others.add(s.app.database.dataSource().getConnection());
                    }
                });
                assertThat(refusal).as("what %s says", kind).hasMessageContaining("Too many connections");

                ConfigurableApplicationContext context = s.start();
                Scenario.awaitState(context, HandlerState.PAUSED);
                for (Connection other : others) {
                    other.close();
                }

                s.awaitApplied("A");
            }
        }
    }
}
