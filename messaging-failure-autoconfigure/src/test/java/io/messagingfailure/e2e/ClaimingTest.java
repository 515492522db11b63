package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Scenario.numbered;
import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.e2e.Waits.throughout;
import static io.messagingfailure.support.TestDatabase.POSTGRESQL;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.support.Suite;
import io.messagingfailure.support.TestDatabase;
import io.messagingfailure.support.TestKafka;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;

/** Where a claim starts. Stopping and starting a context makes its handler leave the group and claim again. */
class ClaimingTest {

    @OnEachDatabase
    void aFirstStartFollowsAutoOffsetResetAndStampsTheOffset(TestDatabase database) {
        try (Scenario s = new Scenario(database).with("spring.kafka.consumer.auto-offset-reset=latest")) {
            s.send("old");

            s.start();
            eventually(() -> assertThat(s.committed()).isOne());
            s.send("new");

            s.awaitSettled(2);
            assertThat(s.applied()).containsExactly("new");
            assertThat(commit(s).metadata())
                    .contains(":2:" + s.jdbc.queryForObject("select token from messaging_position", String.class));
        }
    }

    @OnEachDatabase
    void offsetsThatSomeoneResetOrCopiedBeatTheRow(TestDatabase database) throws Exception {
        try (Scenario s = new Scenario(database)) {
            ConfigurableApplicationContext context = handleAndStop(s, "A", "B", "C");

            setCommit(s, new OffsetAndMetadata(2));
            context.start();
            s.awaitApplied("A", "B", "C", "C");
            context.stop();

            s.send("D", "E");
            setCommit(s, new OffsetAndMetadata(4, commit(s).metadata()));
            context.start();
            s.awaitApplied("A", "B", "C", "C", "E");
        }
    }

    @OnEachDatabase
    void theRowBeatsAValidStampAfterACrashAndAfterARestoredBackup(TestDatabase database) throws Exception {
        try (Scenario s = new Scenario(database)) {
            ConfigurableApplicationContext context = handleAndStop(s, "A");
            OffsetAndMetadata lagging = commit(s);
            s.send("B");
            context.start();
            s.awaitApplied("A", "B");
            context.stop();

            setCommit(s, lagging);
            s.send("C");
            context.start();
            s.awaitApplied("A", "B", "C");
            context.stop();

            s.jdbc.update("update messaging_position set next_offset = 1");
            s.jdbc.update("delete from applied where item <> 'A'");
            assertThat(s.committed()).isEqualTo(3);
            context.start();
            s.awaitApplied("A", "B", "C");
        }
    }

    @OnEachDatabase
    void theRowOutlivesKafkasOffsets(TestDatabase database) throws Exception {
        try (Scenario s = new Scenario(database)) {
            ConfigurableApplicationContext context = handleAndStop(s, "A", "B");

            TestKafka.admin().deleteConsumerGroups(List.of(s.group)).all().get();
            s.send("C");
            context.start();

            s.awaitSettled(3);
            assertThat(s.applied()).containsExactly("A", "B", "C");
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aWipedOrWrongDatabaseStopsTheHandlerUntilTheAdviceIsFollowed() {
        try (Scenario s = new Scenario(TestDatabase.POSTGRESQL)) {
            ConfigurableApplicationContext context = handleAndStop(s, "A");
            List<String> expected = new ArrayList<>(List.of("A"));
            for (String change :
                    List.of("delete from messaging_position", "update messaging_position set token = 'other'")) {
                s.jdbc.update(change);
                s.send("next");

                context.start();
                Advice advice = Advice.awaitStop(s, context);
                assertThat(advice.text()).contains("another database");
                assertThat(s.applied()).isEqualTo(expected);

                advice.follow();
                expected.add("next");
                eventually(() -> assertThat(s.applied()).isEqualTo(expected));
                context.stop();
            }
        }
    }

    @OnEachDatabase
    void aDatabaseThatMayLiveInMemoryStartsFromKafkaOnceItIsWiped(TestDatabase database) {
        try (Scenario s = new Scenario(database).with("messaging.jdbc.allow-in-memory=true")) {
            ConfigurableApplicationContext context = handleAndStop(s, "A");

            s.jdbc.update("delete from messaging_position");
            s.send("B");
            context.start();

            s.awaitApplied("A", "B");
        }
    }

    @OnEachDatabase
    void aTopicThatIsCreatedAgainWhileStoppedIsReadFromItsStart(TestDatabase database) throws Exception {
        try (Scenario s = new Scenario(database)) {
            ConfigurableApplicationContext context = handleAndStop(s, "A", "B");

            createAgain(s, "shorter");
            context.start();
            s.awaitApplied("shorter");
            context.stop();

            createAgain(s, numbered("longer", 3));
            context.start();
            s.awaitApplied(numbered("longer", 3));
            context.stop();

            // The last commit of a consumer that is stopping can reach the new topic. A mirror would look the same.
            OffsetAndMetadata ofTheOldLog = commit(s);
            createAgain(s, numbered("late commit", 5));
            setCommit(s, ofTheOldLog);
            context.start();
            Advice advice = Advice.awaitStop(s, context);
            assertThat(advice.text()).contains("may be copies");
            advice.followWith("--to-earliest");
            s.awaitApplied(numbered("late commit", 5));
        }
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL,classic", "POSTGRESQL,consumer", "H2,classic", "H2,consumer"})
    @Execution(CONCURRENT)
    @Tag(Suite.SLOW)
    void eachRecordOfATopicThatIsCreatedAgainUnderTheConsumerIsHandledOnce(TestDatabase database, String protocol) {
        try (Scenario s = new Scenario(database).withConsumer("group.protocol=" + protocol)) {
            ConsumerTap tap = new ConsumerTap(s);
            s.send("A", "B", "C");
            s.start();
            s.awaitSettled(3);

            for (String[] values : List.of(numbered("longer", 8), numbered("shorter", 2))) {
                try (Gate poll = tap.before("poll")) {
                    poll.awaitArrival();
                    createAgain(s, values);
                }

                s.awaitSettled(values.length);
                assertThat(s.applied()).containsExactly(values);
            }
        }
    }

    @OnEachDatabase
    void aPositionBeforeTheLogIsLoggedAsAnError(TestDatabase database) throws Exception {
        try (Scenario s = new Scenario(database)) {
            ConfigurableApplicationContext context = handleAndStop(s, "A");

            s.send("deleted", "deleted", "B");
            deleteRecordsBefore(s, 3);
            context.start();
            s.awaitApplied("A", "B");
            assertThat(s.logs.errors())
                    .singleElement()
                    .asString()
                    .contains("offset 1 of " + s.topic + "-0", "starts at 3");
        }
    }

    @Test
    @Execution(CONCURRENT)
    void recordsThatAreDeletedAheadOfARunningConsumerAreLoggedAsAnError() throws Exception {
        try (Scenario s = new Scenario(POSTGRESQL)) {
            ConsumerTap tap = new ConsumerTap(s);
            s.send("A");
            s.start();
            s.awaitSettled(1);

            try (Gate poll = tap.before("poll")) {
                poll.awaitArrival();
                // The fetch that is under way must come back empty.
                throughout(ofSeconds(1), () -> assertThat(s.position()).isOne());
                s.send("deleted", "deleted", "B");
                deleteRecordsBefore(s, 3);
            }

            s.awaitApplied("A", "B");
            eventually(() -> assertThat(s.logs.errors())
                    .singleElement()
                    .asString()
                    .contains("offset 1 of " + s.topic + "-0", "starts at 3"));
        }
    }

    @OnEachDatabase
    void twoGroupsOnOneDatabaseAndTopicKeepTheirRowsApart(TestDatabase database) {
        try (Scenario s = new Scenario(database).with("messaging.dead-letter.max-retries=1000")) {
            s.script(delivery -> {
                if (delivery.instance() == 1) {
                    throw new IllegalStateException();
                }
                delivery.writeAllAndNamePoison();
            });
            s.sendKeyed("key", "A", "poison", "B");
            s.start();
            eventually(() -> assertThat(s.inbox()).isEqualTo(3));

            String other = TestKafka.uniqueName("other");
            s.with("spring.kafka.consumer.group-id=" + other).start();

            eventually(() -> assertThat(s.deadLetters("group_id", String.class)).containsExactly(other));
            s.awaitApplied("A", "B");
            assertThat(s.jdbc.queryForList("select group_id from messaging_inbox", String.class))
                    .containsExactly(s.group, s.group, s.group);
            assertThat(s.jdbc.queryForList("select next_offset from messaging_position", Long.class))
                    .containsExactly(3L, 3L);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "POSTGRESQL,heartbeat.interval.ms=200",
        "H2,heartbeat.interval.ms=200",
        "POSTGRESQL,group.protocol=consumer",
        "H2,group.protocol=consumer"
    })
    @Execution(CONCURRENT)
    @Tag(Suite.SLOW)
    void anEvictedClaimerFailsAtTheProofOfMembershipAndLeavesTheRowAlone(TestDatabase database, String protocol) {
        try (Scenario s = new Scenario(database).withConsumer(protocol, "max.poll.interval.ms=2000")) {
            ConsumerTap tap = new ConsumerTap(s);
            Gate proof = tap.before("commitSync");
            s.send("A");
            s.start();
            proof.awaitArrival();
            eventually(() -> assertThat(s.members()).isEmpty());

            Visitor successor = Visitor.join(s, protocol);
            try (successor;
                    Gate rejoining = tap.before("poll")) {
                proof.open();
                rejoining.awaitArrival();
                assertThat(tap.failed).contains("commitSync");
                throughout(
                        ofMillis(500),
                        () -> assertThat(s.jdbc.queryForList("select fence from messaging_position", Long.class))
                                .containsExactly(0L));
                assertThat(TestKafka.committed(s.group)).isEmpty();
            }

            s.awaitSettled(1);
            assertThat(s.applied()).containsExactly("A");
        }
    }

    private static ConfigurableApplicationContext handleAndStop(Scenario s, String... values) {
        s.send(values);
        ConfigurableApplicationContext context = s.start();
        s.awaitApplied(values);
        context.stop();
        assertThat(s.committed()).isEqualTo(values.length);
        return context;
    }

    /** Also forgets what was applied from the old topic. */
    private static void createAgain(Scenario s, String... values) {
        TestKafka.broker().deleteTopic(s.topic);
        s.jdbc.update("delete from applied");
        TestKafka.broker().createTopic(s.topic, 1);
        s.send(values);
    }

    private static void deleteRecordsBefore(Scenario s, long offset) throws Exception {
        TestKafka.admin()
                .deleteRecords(Map.of(new TopicPartition(s.topic, 0), RecordsToDelete.beforeOffset(offset)))
                .all()
                .get();
    }

    private static OffsetAndMetadata commit(Scenario s) {
        return TestKafka.committed(s.group).get(new TopicPartition(s.topic, 0));
    }

    private static void setCommit(Scenario s, OffsetAndMetadata commit) throws Exception {
        TestKafka.admin()
                .alterConsumerGroupOffsets(s.group, Map.of(new TopicPartition(s.topic, 0), commit))
                .all()
                .get();
    }
}
