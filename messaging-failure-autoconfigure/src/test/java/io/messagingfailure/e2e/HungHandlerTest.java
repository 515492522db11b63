package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.support.TestDatabase.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.HandlerTimeoutException;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

class HungHandlerTest {

    private static Scenario impatient(TestDatabase database) {
        return new Scenario(database)
                .with("messaging.batch.timeout=2s", "messaging.batch.size=1", "messaging.dead-letter.max-retries=0");
    }

    private static void assertOnlyTheHungMessageFailed(Scenario s) {
        s.awaitSettled(3);
        assertThat(s.applied()).containsExactly("A", "B");
        assertThat(s.deadValues()).containsExactly("hangs");
        assertThat(s.deadLetters("exception_type", String.class))
                .containsExactly(HandlerTimeoutException.class.getName());
        assertThat(s.deadLetters("attempts", Integer.class)).containsExactly(1);
        assertThat(s.logs.errors())
                .singleElement()
                .asString()
                .contains("messaging.batch.timeout", HungHandlerTest.class.getName());
    }

    @OnEachDatabase
    void aCallThatRunsTooLongIsInterruptedAndFails(TestDatabase database) {
        try (Scenario s = impatient(database)) {
            s.script(delivery -> {
                delivery.writeAll();
                if (delivery.has("hangs")) {
                    Thread.sleep(60_000);
                }
            });
            s.send("A", "hangs", "B");

            s.start();

            assertOnlyTheHungMessageFailed(s);
        }
    }

    @OnEachDatabase
    void aCallThatWaitsForALockIsBrokenOffAndFails(TestDatabase database) throws SQLException {
        try (Scenario s = impatient(database);
                Connection holder = s.app.database.dataSource().getConnection();
                Statement statement = holder.createStatement()) {
            s.jdbc.execute("create table locked as select 1 as id");
            holder.setAutoCommit(false);
            statement.execute("update locked set id = 2");
            s.script(delivery -> {
                if (database == TestDatabase.H2) {
                    delivery.jdbc().execute("set lock_timeout 60000");
                }
                delivery.writeAll();
                if (delivery.has("hangs")) {
                    delivery.jdbc().update("update locked set id = 3");
                }
            });
            s.send("A", "hangs", "B");

            s.start();

            assertOnlyTheHungMessageFailed(s);
        }
    }

    @OnEachDatabase
    void aCallThatRunsAnEndlessQueryIsBrokenOffAndFails(TestDatabase database) {
        try (Scenario s = impatient(database)) {
            s.script(delivery -> {
                delivery.writeAll();
                if (delivery.has("hangs")) {
                    delivery.jdbc().execute(endlessQuery(database));
                }
            });
            s.send("A", "hangs", "B");

            s.start();

            assertOnlyTheHungMessageFailed(s);
        }
    }

    @OnEachDatabase
    void aFlushThatHangsIsBrokenOffAndFails(TestDatabase database) {
        try (Scenario s = impatient(database)) {
            s.script(delivery -> {
                delivery.writeAll();
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void flush() {
                        if (delivery.has("hangs")) {
                            delivery.jdbc().execute(endlessQuery(database));
                        }
                    }
                });
            });
            s.send("A", "hangs", "B");

            s.start();

            assertOnlyTheHungMessageFailed(s);
        }
    }

    @OnEachDatabase
    void aCallThatIgnoresTheInterruptMakesTheHandlerStuckAndGiveUpItsPartitions(TestDatabase database) {
        try (Scenario s = impatient(database)) {
            Gate deaf = s.gate();
            s.script(delivery -> {
                delivery.values().forEach(value -> delivery.write(value + " by " + delivery.instance()));
                if (delivery.instance() == 2) {
                    deaf.pass();
                }
            });
            s.start();
            ConfigurableApplicationContext preferred = s.start();
            eventually(() -> assertThat(s.members())
                    .hasSize(2)
                    .filteredOn(member -> !member.assignment().topicPartitions().isEmpty())
                    .singleElement()
                    .matches(member -> member.clientId().startsWith("7-"), "is the second instance"));

            s.send("A", "B");

            Scenario.awaitState(preferred, HandlerState.STUCK);
            assertThat(s.logs.errors())
                    .anyMatch(line -> line.contains("is STUCK and gives up its partitions")
                            && line.contains(Gate.class.getName()));
            s.awaitApplied("A by 1", "B by 1");
            deaf.open();
            Scenario.awaitState(preferred, HandlerState.RUNNING);
            s.awaitSettled(2);
            assertThat(s.applied()).containsExactly("A by 1", "B by 1");
            assertThat(s.deadValues()).isEmpty();
        }
    }

    /** Its constructor hangs for one name, and holds a lock meanwhile. */
    record Customer(String name) {

        static final CountDownLatch hanging = new CountDownLatch(1);

        Customer {
            lookUp(name);
        }

        private static synchronized void lookUp(String name) {
            if (name.equals("hangs")) {
                hanging.countDown();
                try {
                    new CountDownLatch(1).await();
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
            }
        }
    }

    static class CustomerHandler {

        final List<String> names = new CopyOnWriteArrayList<>();

        @BatchHandler(name = "${handler}", topics = "${topic}")
        void handle(List<Customer> customers) throws InterruptedException {
            // The first call ends only once the decoding thread hangs in the next batch.
            Customer.hanging.await();
            customers.forEach(customer -> names.add(customer.name()));
        }
    }

    @Test
    void aRecordThatHangsAsItIsDecodedAheadIsInterruptedAndFails() {
        try (Scenario s = impatient(TestDatabase.H2).withHandler(CustomerHandler.class)) {
            s.send("{\"name\":\"A\"}", "{\"name\":\"hangs\"}", "{\"name\":\"B\"}");

            ConfigurableApplicationContext context = s.start();

            s.awaitSettled(3);
            assertThat(context.getBean(CustomerHandler.class).names).containsExactly("A", "B");
            assertThat(s.deadValues()).containsExactly("{\"name\":\"hangs\"}");
            assertThat(s.deadLetters("exception_type", String.class))
                    .containsExactly(HandlerTimeoutException.class.getName());
            assertThat(s.logs.errors()).noneMatch(line -> line.contains("STUCK"));
        }
    }

    private static String endlessQuery(TestDatabase database) {
        return database == POSTGRESQL ? "select pg_sleep(60)" : "select sum(rand()) from system_range(1, 1000000000)";
    }
}
