package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.support.TestDatabase.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.HandlerTimeoutException;
import io.messagingfailure.deadletter.DeadLetterInterceptor;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.internal.health.MessagingHealthIndicator;
import io.messagingfailure.internal.runtime.HandlerRunners;
import io.messagingfailure.support.Suite;
import io.messagingfailure.support.TestDatabase;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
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
    void aCallThatBlocksInASocketIsAbandonedAndCanCommitNothing(TestDatabase database) throws Exception {
        CountDownLatch returned = new CountDownLatch(1);
        try (Scenario s = new Scenario(database, 3)
                        .with("messaging.batch.timeout=2s", "messaging.dead-letter.max-retries=0");
                ServerSocket silent = new ServerSocket(0, 10, InetAddress.getLoopbackAddress())) {
            s.script(delivery -> {
                delivery.writeAll();
                if (delivery.has("hangs")) {
                    try (Socket socket = new Socket(silent.getInetAddress(), silent.getLocalPort())) {
                        delivery.write("late " + socket.getInputStream().read());
                    } finally {
                        returned.countDown();
                    }
                }
            });
            List<ConfigurableApplicationContext> instances = List.of(s.start(), s.start(), s.start());
            eventually(() -> assertThat(s.members())
                    .hasSize(3)
                    .allMatch(member -> member.assignment().topicPartitions().size() == 1));

            s.send(List.of(s.record(0, "key", "hangs")));
            eventually(() -> assertThat(s.deadValues()).containsExactly("hangs"));
            s.spread(3, "A", "B", "C");
            s.awaitSettled(4);
            silent.accept().close();
            returned.await();

            assertThat(s.applied()).containsExactlyInAnyOrder("A", "B", "C");
            assertThat(s.deadLetters("exception_type", String.class))
                    .containsExactly(HandlerTimeoutException.class.getName());
            assertThat(s.logs.errors())
                    .anyMatch(line -> line.contains("abandons a thread") && line.contains("Socket"))
                    .noneMatch(line -> line.contains("STUCK"));
            instances.forEach(instance -> Scenario.awaitState(instance, HandlerState.RUNNING));
        }
    }

    @Test
    @Execution(CONCURRENT)
    @Tag(Suite.SLOW)
    void withFiftyThreadsAbandonedTheHandlerIsStuckUntilOneReturns() {
        try (Scenario s = new Scenario(POSTGRESQL, 17)
                .with("messaging.batch.timeout=1s", "messaging.batch.size=1", "messaging.batch.transactional=false")) {
            Gate deaf = s.gate();
            s.with("messaging.handlers." + s.group + ".concurrency=17")
                    .withConsumer("fetch.max.wait.ms=50")
                    .script(delivery -> {
                        deaf.pass();
                        delivery.writeAll();
                    });
            String[] values = Scenario.numbered("m", 85);
            s.spread(17, values);
            ConfigurableApplicationContext context = s.start();

            Scenario.awaitState(context, HandlerState.STUCK);
            assertThat(new MessagingHealthIndicator(context.getBean(HandlerRunners.class))
                            .health()
                            .toString())
                    .startsWith("DOWN")
                    .contains("STUCK", "50 calls");
            assertThat(s.logs.errors())
                    .filteredOn(line -> line.contains("abandons a thread"))
                    .hasSize(50);
            deaf.open();

            eventually(() -> assertThat(s.applied()).contains(values));
            assertThat(s.deadValues()).isEmpty();
        }
    }

    @Test
    @Execution(CONCURRENT)
    @Tag(Suite.SLOW)
    void anInterceptorThatIgnoresTheInterruptGivesItsConnectionBack() {
        try (Scenario s =
                impatient(POSTGRESQL).with("messaging.jdbc.max-connections=1", "messaging.batch.timeout=1s")) {
            Gate deaf = s.gate();
            AtomicBoolean first = new AtomicBoolean(true);
            s.app.bean("interceptor", (DeadLetterInterceptor) letter -> {
                if (first.getAndSet(false)) {
                    deaf.pass();
                }
                return letter;
            });
            s.script(Delivery::writeAllAndNamePoison);
            s.send("poison");
            s.start();
            deaf.awaitArrival();

            s.send("A");

            s.awaitApplied("A");
            eventually(() -> assertThat(s.deadValues()).containsExactly("poison"));
        }
    }

    /** Its constructor is deaf to interrupts for one name. */
    record Deaf(String name) {

        static final Gate gate = new Gate();

        Deaf {
            if (name.equals("hangs")) {
                gate.pass();
            }
        }
    }

    static class DeafHandler {

        final List<String> names = new CopyOnWriteArrayList<>();

        @BatchHandler(name = "${handler}", topics = "${topic}")
        void handle(List<Deaf> items) {
            items.forEach(item -> names.add(item.name()));
        }
    }

    @Test
    @Execution(CONCURRENT)
    void decodingThatIgnoresTheInterruptIsAbandonedAndBlamesOnlyItsRecord() {
        try (Scenario s =
                impatient(TestDatabase.H2).with("messaging.batch.size=3").withHandler(DeafHandler.class)) {
            s.send("{\"name\":\"A\"}", "{\"name\":\"hangs\"}", "{\"name\":\"B\"}");

            ConfigurableApplicationContext context = s.start();

            s.awaitSettled(3);
            assertThat(context.getBean(DeafHandler.class).names).containsExactly("A", "B");
            assertThat(s.deadValues()).containsExactly("{\"name\":\"hangs\"}");
        } finally {
            Deaf.gate.open();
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
