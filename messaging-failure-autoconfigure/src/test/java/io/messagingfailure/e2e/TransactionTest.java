package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Scenario.numbered;
import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.support.TestDatabase.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.BatchHandler;
import io.messagingfailure.ItemFailure;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.support.TestDatabase;
import io.messagingfailure.support.TestKafka;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.annotation.Transactional;

class TransactionTest {

    static class TransactionalHandler extends Scenario.Scripted {
        @Transactional
        @BatchHandler(name = "${handler}", topics = "${topic}")
        void handle(List<ConsumerRecord<String, String>> records) throws Exception {
            run(records);
        }
    }

    static class NoRollbackHandler extends Scenario.Scripted {
        @Transactional(noRollbackFor = ApplyItemException.class)
        @BatchHandler(name = "${handler}", topics = "${topic}")
        void handle(List<ConsumerRecord<String, String>> records) throws Exception {
            run(records);
        }
    }

    /** The ways to name C of [A, B, C, D], each with what follows if the transaction can commit. */
    enum Naming {
        REPLAY_OTHERS("A B D", "A B D"),
        ACK_OTHERS("", "A B"),
        ACK_SOME("D", "A B D"),
        FAIL_AND_REPLAY_OTHERS("A B D", "A B D"),
        FAIL_AND_ACK_OTHERS("", "A B");

        final String runAgain;
        final String applied;

        Naming(String runAgain, String applied) {
            this.runAgain = runAgain;
            this.applied = applied;
        }

        ApplyItemException of(List<?> items) {
            List<ItemFailure> failures = List.of(new ItemFailure(items.get(2), new IllegalStateException()));
            return switch (this) {
                case REPLAY_OTHERS -> ApplyItemException.deadLetterAndReplayOthers(items.get(2));
                case ACK_OTHERS -> ApplyItemException.deadLetterAndAckOthers(items.get(2));
                case ACK_SOME -> ApplyItemException.deadLetter(List.of(items.get(2)), items.subList(0, 2));
                case FAIL_AND_REPLAY_OTHERS -> ApplyItemException.failAndReplayOthers(failures);
                case FAIL_AND_ACK_OTHERS -> ApplyItemException.failAndAckOthers(failures);
            };
        }
    }

    @Entity(name = "Applied")
    @Table(name = "applied")
    static class Applied {
        @Id
        long n;

        String item;
    }

    static class Jpa {
        @Bean
        LocalContainerEntityManagerFactoryBean entityManagerFactory(DataSource dataSource) {
            var factory = new LocalContainerEntityManagerFactoryBean();
            factory.setDataSource(dataSource);
            factory.setManagedTypes(PersistenceManagedTypes.of(Applied.class.getName()));
            factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
            return factory;
        }

        @Bean
        JpaTransactionManager transactionManager(EntityManagerFactory factory) {
            return new JpaTransactionManager(factory);
        }
    }

    static Stream<Arguments> handlers() {
        return TestDatabase.endToEnd().stream()
                .flatMap(database -> Stream.of(
                                Scenario.PlainHandler.class, TransactionalHandler.class, NoRollbackHandler.class)
                        .map(handler -> Arguments.of(database, handler)));
    }

    @ParameterizedTest
    @MethodSource("handlers")
    @Execution(CONCURRENT)
    void nothingIsAcknowledgedThatWasRolledBackAndNothingIsWrittenTwice(TestDatabase database, Class<?> handler) {
        boolean rollsBack = handler == TransactionalHandler.class;
        try (Scenario s = new Scenario(database).withHandler(handler).with("messaging.dead-letter.max-retries=0")) {
            s.start();
            int rounds = 0;
            for (Naming naming : Naming.values()) {
                s.script(delivery -> {
                    for (String value : delivery.values()) {
                        if (value.equals("C")) {
                            throw naming.of(delivery.records());
                        }
                        delivery.write(value);
                    }
                });

                s.send("A", "B", "C", "D");

                List<String> dead = Collections.nCopies(++rounds, "C");
                eventually(() -> {
                    assertThat(s.deadValues()).isEqualTo(dead);
                    assertThat(s.position()).isEqualTo(4L * dead.size());
                });
                assertThat(String.join(" ", s.applied()))
                        .as("applied after %s", naming)
                        .isEqualTo(rollsBack ? "A B D" : naming.applied);
                assertThat(s.calls.stream().skip(1).flatMap(List::stream).collect(Collectors.joining(" ")))
                        .as("run again after %s", naming)
                        .isEqualTo(rollsBack ? "A B D" : naming.runAgain);
                s.calls.clear();
                s.jdbc.update("delete from applied");
            }
            assertThat(s.logs.about("rolled back and run again"))
                    .hasSize(rollsBack ? 1 : 0)
                    .allMatch(line -> line.contains("noRollbackFor = ApplyItemException.class"));
        }
    }

    @OnEachDatabase
    void anItemThatBreaksAConstraintIsDeadLetteredWithTheRealCause(TestDatabase database) {
        try (Scenario s = new Scenario(database)) {
            s.send("1", "refused", "3");

            s.start();

            s.awaitSettled(3);
            assertOnlyTheRefusedItemIsDead(s);
        }
    }

    @OnEachDatabase
    void entitiesCommitWithThePositionAndAFailedFlushBlamesOnlyItsItem(TestDatabase database) {
        try (Scenario s = new Scenario(database)) {
            s.app.source(Jpa.class);
            Gate firstCall = s.gate();
            s.script(delivery -> {
                delivery.values().forEach(value -> persist(delivery, value));
                firstCall.pass();
            });
            s.send("1");
            s.start();
            firstCall.awaitArrival();

            s.jdbc.update("update messaging_position set fence = fence + 1");
            firstCall.open();
            s.awaitApplied("1");
            assertThat(s.calls)
                    .as("the call whose position could not move is repeated")
                    .hasSize(2);
            s.jdbc.update("delete from applied");
            s.send("1", "refused", "3");

            s.awaitSettled(4);
            assertOnlyTheRefusedItemIsDead(s);
        }
    }

    private static void persist(Delivery delivery, String value) {
        Applied row = new Applied();
        row.n = Delivery.nextWrite();
        row.item = value;
        SharedEntityManagerCreator.createSharedEntityManager(delivery.context().getBean(EntityManagerFactory.class))
                .persist(row);
    }

    private static void assertOnlyTheRefusedItemIsDead(Scenario s) {
        assertThat(s.applied()).containsExactly("1", "3");
        assertThat(s.deadValues()).containsExactly("refused");
        assertThat(s.deadLetters("exception_type", String.class))
                .containsExactly(DataIntegrityViolationException.class.getName());
    }

    /** PostgreSQL ends the transaction at a failed statement, and H2 goes on. */
    @OnEachDatabase
    void aSwallowedSqlErrorLosesNoOtherWrite(TestDatabase database) {
        try (Scenario s = new Scenario(database)) {
            List<DataAccessException> swallowed = new CopyOnWriteArrayList<>();
            s.script(delivery -> delivery.values().forEach(value -> {
                try {
                    delivery.write(value);
                } catch (DataAccessException e) {
                    swallowed.add(e);
                }
            }));
            s.send("1", "refused", "3");

            s.start();

            s.awaitSettled(3);
            assertThat(swallowed).isNotEmpty();
            assertThat(s.applied()).containsExactly("1", "3");
            assertThat(s.deadValues()).isEqualTo(database == POSTGRESQL ? List.of("refused") : List.of());
        }
    }

    @OnEachDatabase
    void aHandlerThatIsNotTransactionalWritesAtLeastOnce(TestDatabase database) {
        try (Scenario s = new Scenario(database).with("messaging.batch.transactional=false")) {
            s.send("A", "poison", "B");

            s.start();

            s.awaitSettled(3);
            assertThat(s.applied()).containsExactly("A", "poison", "B", "A", "B");
            assertThat(s.deadValues()).containsExactly("poison");
        }
    }

    @OnEachDatabase
    void anErrorIsAFailureLikeAnyOtherAndTheLaneSurvivesIt(TestDatabase database) {
        try (Scenario s = new Scenario(database)) {
            s.script(delivery -> {
                delivery.writeAll();
                if (delivery.has("memory")) {
                    throw new OutOfMemoryError("Java heap space");
                } else if (delivery.has("class")) {
                    throw new NoClassDefFoundError("a/Missing");
                }
            });
            s.send("A", "memory", "B", "class", "C");

            s.start();

            s.awaitSettled(5);
            assertThat(s.applied()).containsExactly("A", "B", "C");
            assertThat(s.deadLetters("exception_type", String.class))
                    .containsExactly(OutOfMemoryError.class.getName(), NoClassDefFoundError.class.getName());
            assertThat(s.reports.of(LaneListener.Count.HANDLED)).isEqualTo(3);
        }
    }

    @OnEachDatabase
    void ofTwoEqualPayloadsOnlyTheNamedOneIsDeadLettered(TestDatabase database) {
        try (Scenario s = new Scenario(database)) {
            s.script(delivery -> {
                delivery.writeAll();
                if (delivery.records().size() == 2) {
                    throw ApplyItemException.deadLetterAndReplayOthers(
                            delivery.values().get(1));
                }
            });
            s.send("same", "same");

            s.start();

            s.awaitSettled(2);
            assertThat(s.applied()).containsExactly("same");
            assertThat(s.deadLetters("record_offset", Long.class)).containsExactly(1L);
        }
    }

    @OnEachDatabase
    void oneConnectionIsEnoughForTwoLanesAndEveryKindOfFailure(TestDatabase database) {
        try (Scenario s = new Scenario(database, 2)) {
            s.with("spring.datasource.hikari.maximum-pool-size=1", "messaging.handlers." + s.group + ".concurrency=2");
            AtomicInteger refusals = new AtomicInteger();
            s.script(delivery -> {
                delivery.writeAllAndNamePoison();
                if (delivery.has("transient") && refusals.incrementAndGet() < 5) {
                    throw new ConnectException();
                }
            });
            s.spread(2, "A", "B", "poison", "refused", "transient", "C");

            s.start();

            s.awaitSettled(6);
            assertThat(s.applied()).containsExactlyInAnyOrder("A", "B", "transient", "C");
            assertThat(s.deadValues()).containsExactlyInAnyOrder("poison", "refused");
            assertThat(s.logs.errors()).isEmpty();
        }
    }

    @OnEachDatabase
    void poisonAtAnyPlaceOfABatchOfThreePartitionsLeavesTheRestApplied(TestDatabase database) {
        try (Scenario s = new Scenario(database, 3).with("messaging.batch.size=6", "messaging.batch.max-wait=1m")) {
            s.start();
            List<String> sent = new ArrayList<>();
            for (int place = 0; place <= 6; place++) {
                String[] values = numbered((place < 6 ? "round" : "poison") + place + "-", 6);
                values[place % 6] = "poison" + place;
                sent.addAll(List.of(values));
                s.calls.clear();

                s.spread(3, values);

                eventually(() -> assertThat(s.position()).isEqualTo(sent.size()));
                assertThat(s.calls).extracting(List::size).isEqualTo(place < 6 ? List.of(6, 5) : List.of(6));
            }
            s.awaitSettled(sent.size());
            Map<Boolean, List<String>> byPoison =
                    sent.stream().collect(Collectors.partitioningBy(value -> value.startsWith("poison")));
            assertThat(s.applied()).containsExactlyInAnyOrderElementsOf(byPoison.get(false));
            assertThat(s.deadValues()).containsExactlyInAnyOrderElementsOf(byPoison.get(true));
        }
    }

    @OnEachDatabase
    void aPoisonBatchOfOneIsCalledOnce(TestDatabase database) {
        try (Scenario s = new Scenario(database)) {
            s.send("poison");

            s.start();

            s.awaitSettled(1);
            assertThat(s.calls).containsExactly(List.of("poison"));
            assertThat(s.deadValues()).containsExactly("poison");
        }
    }

    @OnEachDatabase
    void abortedRecordsAreNotReadAndTheOffsetPassesTheLastMarker(TestDatabase database) {
        try (Scenario s = new Scenario(database);
                Producer<byte[], byte[]> producer = TestKafka.newProducer(Map.of("transactional.id", s.topic))) {
            s.start();
            producer.initTransactions();
            for (String value : List.of("A", "aborted", "poison", "B", "aborted")) {
                producer.beginTransaction();
                assertThat(producer.send(s.record(0, null, value))).succeedsWithin(Waits.PATIENCE);
                if (value.equals("aborted")) {
                    producer.abortTransaction();
                } else {
                    producer.commitTransaction();
                }
            }

            eventually(() -> assertThat(s.committed())
                    .as("five records and five markers")
                    .isEqualTo(10));
            eventually(() -> assertThat(s.deadValues()).containsExactly("poison"));
            assertThat(s.applied()).containsExactly("A", "B");
            assertThat(s.logs.errors()).isEmpty();
        }
    }
}
