package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static io.messagingfailure.e2e.Waits.throughout;
import static io.messagingfailure.support.TestDatabase.H2;
import static io.messagingfailure.support.TestDatabase.POSTGRESQL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.deadletter.ActionResult;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.local.LocalKafka;
import io.messagingfailure.support.Suite;
import io.messagingfailure.support.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;

/** Topics that gain and lose partitions, and logs that lose their start or their end. */
class ChangingLogTest {

    private static final String LATEST = "spring.kafka.consumer.auto-offset-reset=latest";

    static class PatternHandler extends Scenario.Scripted {
        @BatchHandler(name = "${handler}", topicPattern = "${topic}(-more)?")
        void handle(List<ConsumerRecord<String, String>> records) throws Exception {
            run(records);
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aPositionPastTheEndStopsTheHandlerEvenOnceTheLogHasGrownPastIt() {
        try (Scenario s = new Scenario(POSTGRESQL, 2)) {
            s.send("A", "B");
            ConfigurableApplicationContext context = s.start();
            s.awaitSettled(2);
            context.stop();
            s.jdbc.update("update messaging_position set next_offset = 3 where partition_no = 0");

            context.start();
            assertThat(Advice.awaitStop(s, context).text())
                    .contains("position is 3", "ends at 2", "--topic " + s.topic + ":0 ");
            context.stop();
            s.send("C", "D");
            context.start();

            Advice advice = Advice.awaitStop(s, context);
            assertThat(s.applied()).containsExactly("A", "B");
            advice.follow();
            s.awaitApplied("A", "B", "C", "D");
        }
    }

    @Test
    @Execution(CONCURRENT)
    @Tag(Suite.SLOW)
    void aLogThatGoesBackStopsTheHandlerEvenIfItGrewAgainWhileTheHandlerWasDown(@TempDir Path data) throws Exception {
        try (LocalKafka kafka = LocalKafka.start(data, 0);
                Scenario s = new Scenario(H2).on(kafka)) {
            kafka.createTopic(s.topic, 1);
            s.send("A", "B");
            ConfigurableApplicationContext context = s.start();
            s.awaitApplied("A", "B");

            loseRecords(kafka, data.resolve(s.topic + "-0"));
            Advice advice = Advice.awaitStop(s, context);
            assertThat(advice.text()).contains("position is 2", "--to-current goes on at 0");
            s.send("C", "D", "E");
            advice.follow();
            s.awaitApplied("A", "B", "C", "D", "E");

            context.stop();
            loseRecords(kafka, data.resolve(s.topic + "-0"));
            s.send("F", "G", "H", "I");
            context.start();
            advice = Advice.awaitStop(s, context);
            assertThat(advice.text()).contains("position is 3", "went back to 0");
            advice.follow();
            s.awaitApplied("A", "B", "C", "D", "E", "F", "G", "H", "I");
        }
    }

    /** As a broker does that takes over with none of the partition's records. */
    private static void loseRecords(LocalKafka kafka, Path partition) throws IOException {
        kafka.stop();
        try (Stream<Path> files = Files.list(partition)) {
            for (Path file :
                    files.filter(file -> !file.endsWith("partition.metadata")).toList()) {
                Files.delete(file);
            }
        }
        kafka.startAgain();
    }

    @Test
    @Execution(CONCURRENT)
    void latestAppliesOnlyToThePartitionsThatAGroupFindsAtItsFirstStart() throws Exception {
        try (Scenario s = new Scenario(POSTGRESQL, 2).with(LATEST).withConsumer("metadata.max.age.ms=300")) {
            s.with("messaging.handlers." + s.group + ".concurrency=2").spread(2, "old", "old");
            ConsumerTap tap = new ConsumerTap(s);
            ConfigurableApplicationContext context = s.start();
            s.awaitSettled(2);

            try (Gate poll = tap.before("poll")) {
                poll.awaitArrival();
                addPartition(s, 2, "while running");
            }
            s.awaitApplied("while running");
            context.stop();
            addPartition(s, 3, "while down");
            context.start();
            s.awaitApplied("while running", "while down");
            context.stop();

            createAgain(s, 1);
            s.send("created again");
            context.start();
            s.awaitApplied("while running", "while down", "created again");
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aGroupThatAListenerLeftReadsANewPartitionFromItsStart() throws Exception {
        try (Scenario s = new Scenario(H2).with(LATEST)) {
            s.send("old");
            TestKafka.admin()
                    .alterConsumerGroupOffsets(
                            s.group, Map.of(new TopicPartition(s.topic, 0), new OffsetAndMetadata(1)))
                    .all()
                    .get();
            addPartition(s, 1, "new");

            s.start();

            s.awaitApplied("new");
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aNewTopicThatMatchesThePatternIsReadFromItsStart() {
        try (Scenario s = new Scenario(H2).with(LATEST).withHandler(PatternHandler.class)) {
            s.send("old");
            ConfigurableApplicationContext context = s.start();
            s.awaitSettled(1);
            context.stop();

            TestKafka.broker().createTopic(s.topic + "-more", 1);
            TestKafka.send(s.topic + "-more", null, "new");
            context.start();

            s.awaitApplied("new");
        }
    }

    @Test
    @Execution(CONCURRENT)
    void retentionThatPassesARunningConsumerCostsOnlyWhatItDeleted() throws Exception {
        try (Scenario s = new Scenario(H2).with(LATEST)) {
            ConsumerTap tap = new ConsumerTap(s);
            s.send("old");
            s.start();
            s.awaitSettled(1);

            try (Gate poll = tap.before("poll")) {
                poll.awaitArrival();
                // The fetch that is under way must come back empty.
                throughout(ofSeconds(1), () -> assertThat(s.position()).isOne());
                s.send("deleted", "deleted", "A", "B");
                TestKafka.admin()
                        .deleteRecords(Map.of(new TopicPartition(s.topic, 0), RecordsToDelete.beforeOffset(3)))
                        .all()
                        .get();
            }

            s.awaitApplied("A", "B");
        }
    }

    @Test
    @Execution(CONCURRENT)
    void withNoResetAFirstStartAsksWhereToBegin() {
        try (Scenario s = new Scenario(H2).with("spring.kafka.consumer.auto-offset-reset=none")) {
            s.send("A");

            Advice.awaitStop(s, s.start()).follow();

            s.awaitApplied("A");
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aResetByDurationStartsAtTheFirstRecordOfThatAge() {
        try (Scenario s = new Scenario(H2).withConsumer("auto.offset.reset=by_duration:PT1H")) {
            long twoHoursAgo = System.currentTimeMillis() - 7_200_000;
            s.send(List.of(new ProducerRecord<>(s.topic, 0, twoHoursAgo, null, new byte[1])));
            s.send("A");

            s.start();

            s.awaitApplied("A");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Execution(CONCURRENT)
    void theRowsOfAPartitionThatIsGoneBecomeOrphanedDeadLetters(boolean whileRunning) throws Exception {
        try (Scenario s = new Scenario(POSTGRESQL, 2).with("messaging.dead-letter.max-retries=1000")) {
            s.with("messaging.dead-letter.hold-key=" + whileRunning).withConsumer("metadata.max.age.ms=300");
            s.script(delivery -> {
                if (delivery.has("waits")) {
                    throw new IllegalStateException();
                }
                delivery.writeAllAndNamePoison();
            });
            s.send(List.of(s.record(1, "held", "poison"), s.record(1, "key", "waits"), s.record(1, "key", "behind")));
            ConfigurableApplicationContext context = s.start();
            DeadLetters letters = context.getBean(DeadLetters.class);
            Handlers handlers = context.getBean(Handlers.class);
            Selection all = Selection.all();
            eventually(() -> assertThat(s.deadValues()).containsExactly("poison"));
            handlers.pause(s.group, "operator");
            Scenario.awaitState(context, HandlerState.PAUSED);
            if (!whileRunning) {
                context.stop();
            }
            long queued = letters.replay(all, "operator").actionId();

            createAgain(s, 1);
            s.send("A");
            context.start();

            eventually(() -> assertThat(s.deadValues()).containsExactly("poison", "waits", "behind"));
            eventually(() -> assertThat(letters.progress(queued).finished()).isTrue());
            handlers.resume(s.group, "operator");
            s.awaitApplied("A");
            assertThat(handlers.overview().handlers().get(s.group).inbox()).isZero();
            assertThat(s.deadLetters("exception_message", String.class)).allMatch(text -> text.contains("no longer"));
            assertThat(handlers.overview().handlers().get(s.group).orphans()).isEqualTo(3);
            ActionResult refused = letters.replay(all, "operator");
            assertThat(refused.count()).isZero();
            assertThat(refused.skipped())
                    .singleElement()
                    .matches(skipped -> skipped.reason().contains("partition"));

            context.stop();
            s.script(Delivery::writeAll);
            addPartition(s, 1, "B");
            context.start();
            s.awaitApplied("A", "B");
            assertThat(handlers.overview().handlers().get(s.group).orphans()).isZero();
            letters.replay(all, "operator");
            s.awaitApplied("A", "B", "poison", "waits", "behind");
        }
    }

    @Test
    @Execution(CONCURRENT)
    void whatTheConsumerFetchedFromADeletedTopicDoesNotTakeThePlaceOfTheNewTopicsRecords() {
        try (Scenario s = new Scenario(H2, 2)
                .with("messaging.batch.size=1")
                .withConsumer("max.poll.records=4", "metadata.max.age.ms=300")) {
            ConsumerTap tap = new ConsumerTap(s);
            ConfigurableApplicationContext context = s.start();
            Handlers handlers = context.getBean(Handlers.class);
            handlers.pause(s.group, "operator");

            context.stop();
            s.spread(2, Scenario.numbered("old", 10));
            context.start();
            // One partition fills the buffer, and the consumer keeps the other's records from offset 0 on.
            eventually(() -> assertThat(tap.polled).hasSize(4));

            String[] values = Scenario.numbered("new", 12);
            try (Gate poll = tap.before("poll")) {
                poll.awaitArrival();
                createAgain(s, 2);
                s.spread(2, values);
            }
            eventually(() -> assertThat(s.logs.about("was created again")).hasSize(2));
            handlers.resume(s.group, "operator");

            eventually(() -> assertThat(s.position()).isEqualTo(12));
            assertThat(s.applied()).containsExactlyInAnyOrder(values);
        }
    }

    @Test
    @Execution(CONCURRENT)
    void oneCallForTwoTopicsAdvancesThePositionOfEach() {
        try (Scenario s = new Scenario(H2)
                .with("messaging.batch.size=2", "messaging.batch.max-wait=20s")
                .withHandler(PatternHandler.class)) {
            String more = s.topic + "-more";
            TestKafka.broker().createTopic(more, 1);
            s.send(List.of(s.record(0, null, "A"), new ProducerRecord<>(more, 0, null, "B".getBytes(UTF_8))));

            s.start();

            s.awaitSettled(2);
            assertThat(s.calls)
                    .singleElement()
                    .satisfies(call -> assertThat(call).containsExactlyInAnyOrder("A", "B"));
        }
    }

    private static void addPartition(Scenario s, int number, String value) throws Exception {
        TestKafka.admin()
                .createPartitions(Map.of(s.topic, NewPartitions.increaseTo(number + 1)))
                .all()
                .get();
        // Stamped by a clock that is behind, so that nothing but its place says that it is new.
        s.send(List.of(new ProducerRecord<>(
                s.topic,
                number,
                System.currentTimeMillis() - 600_000,
                null,
                s.record(number, null, value).value())));
    }

    private static void createAgain(Scenario s, int partitions) {
        TestKafka.broker().deleteTopic(s.topic);
        TestKafka.broker().createTopic(s.topic, partitions);
    }
}
