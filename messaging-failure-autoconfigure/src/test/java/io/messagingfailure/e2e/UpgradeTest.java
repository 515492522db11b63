package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.deadletter.AuditEntry;
import io.messagingfailure.deadletter.DeadLetterFilter;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.HistoryEntry;
import io.messagingfailure.deadletter.ReplayProgress;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.support.TestApplication;
import io.messagingfailure.support.TestDatabase;
import io.messagingfailure.support.TestKafka;
import io.messagingfailure.support.VersionOne;
import io.messagingfailure.test.AutoConfigureTestMessaging;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ApplicationContext;

/** Applications that start on what a release with schema version 1 left in the database and in Kafka. */
@Execution(CONCURRENT)
class UpgradeTest {

    /** The audit entry of the replay of an overtaken, a keyless and a key-holding dead letter. */
    private static final long QUEUED_REPLAY = 6;

    private static final long RETRYING_REPLAY = 3;

    /** The handlers of that release, with every cause of failure mended. */
    static class Mended {
        final List<String> handled = new CopyOnWriteArrayList<>();

        @BatchHandler(name = "plain", topics = "${name}-plain", deduplicateBy = "header:id")
        void plain(String value) {
            handled.add(value);
        }

        @BatchHandler(name = "held", topics = "${name}-held")
        void held(String value) {
            handled.add(value);
        }
    }

    static Stream<TestDatabase> servers() {
        return TestDatabase.available().stream().filter(kind -> kind != TestDatabase.MYSQL_DRIVER);
    }

    @ParameterizedTest
    @MethodSource("servers")
    void allOfItOpensAndFinishes(TestDatabase kind) throws Exception {
        VersionOne old = new VersionOne(kind);
        Mended mended = new Mended();
        try (TestApplication app = new TestApplication(kind, 1)) {
            restore(old, app);
            ApplicationContext context = app.bean("mended", mended)
                    .with("name=" + old.group(), "spring.kafka.consumer.group-id=" + old.group())
                    .with("spring.kafka.consumer.properties.heartbeat.interval.ms=200")
                    .with("messaging.dead-letter.topic=" + app.topic)
                    .with("messaging.handlers.held.dead-letter.hold-key=true")
                    .start();
            DeadLetters letters = context.getBean(DeadLetters.class);
            Handlers handlers = context.getBean(Handlers.class);
            assertThat(handlers.show("plain").pause()).isNotNull();
            assertThat(letters.audit(null, 9).items())
                    .extracting(AuditEntry::actor)
                    .containsExactly("bob", "ann", "ann", "ann", "ann", "ann");
            long edited = app.jdbc.queryForObject("select id from messaging_dead_letter where replays = 1", Long.class);
            assertThat(letters.history(edited)).hasAtLeastOneElementOfType(HistoryEntry.Edited.class);

            handlers.resume("plain", "cy");
            handlers.resume("held", "cy");

            // The repeated "ok-1" is known by its id, and nothing below the positions is read again.
            eventually(() -> assertThat(mended.handled)
                    .containsExactlyInAnyOrder(
                            "slow-1",
                            "ok-behind-retry",
                            "ok-unread",
                            "bad-keyless",
                            "bad-retrying",
                            "bad-held-queued",
                            "ok-behind-queued")
                    .containsSubsequence("slow-1", "ok-behind-retry")
                    .containsSubsequence("bad-held-queued", "ok-behind-queued"));
            assertThat(finished(letters, RETRYING_REPLAY).succeeded()).isOne();
            assertThat(finished(letters, QUEUED_REPLAY))
                    .extracting(ReplayProgress::succeeded, ReplayProgress::overtaken)
                    .containsExactly(2L, 1L);
            eventually(() ->
                    assertThat(letters.count(DeadLetterFilter.ANY).total()).isEqualTo(5));

            mended.handled.clear();
            finished(letters, letters.replay(Selection.all(), "cy").actionId());
            eventually(() -> assertThat(mended.handled).containsExactly("bad-held", "ok-behind-held"));

            mended.handled.clear();
            finished(
                    letters,
                    letters.replay(Selection.all().includeOvertaken(), "cy").actionId());
            eventually(() -> assertThat(mended.handled)
                    .containsExactlyInAnyOrder(
                            "bad-overtaken",
                            "bad-edited",
                            "bad-unwritten",
                            "bad-held-unwritten",
                            "ok-behind-unwritten"));
            eventually(() -> assertThat(List.of("dead_letter", "inbox", "replay", "outbox", "outgoing"))
                    .allMatch(table -> app.count("messaging_" + table) == 0));
            assertThat(endOf(app.topic)).as("published dead letters").isEqualTo(10);
        }
    }

    @Test
    void anApplicationWithoutHandlersLeavesTheUpgradeToThoseThatHaveSome() {
        try (TestApplication app = new TestApplication(TestDatabase.H2, 1)) {
            new VersionOne(TestDatabase.H2).restoreTo(app.jdbc);
            DeadLetters letters = app.start().getBean(DeadLetters.class);

            assertThatThrownBy(() -> letters.count(DeadLetterFilter.ANY))
                    .hasMessageContainingAll("schema version 1", "One without handlers does not upgrade");
            assertThat(app.count("messaging_position where version > 0")).isEqualTo(2);
        }
    }

    @AutoConfigureTestMessaging
    static class Kit {}

    @Test
    void theTestKitUpgradesItsOwnTablesOnly() {
        try (TestApplication app = new TestApplication(TestDatabase.H2, 1)) {
            VersionOne old = new VersionOne(TestDatabase.H2);
            old.restoreTo(app.jdbc);
            VersionOne.run(app.jdbc, (old.schemaScript() + old.rows()).replace("messaging_", "messaging_test_"));

            app.source(Kit.class, Mended.class)
                    .with("name=kit", "messaging.jdbc.table-prefix=messaging_test_")
                    .start();

            assertThat(app.count("messaging_test_schema where version = 2")).isOne();
            assertThat(app.count("messaging_schema where version = 1")).isOne();
        }
    }

    private static ReplayProgress finished(DeadLetters letters, long actionId) {
        eventually(() -> assertThat(letters.progress(actionId).finished()).isTrue());
        return letters.progress(actionId);
    }

    private static long endOf(String topic) throws Exception {
        TopicPartition partition = new TopicPartition(topic, 0);
        return TestKafka.admin()
                .listOffsets(Map.of(partition, OffsetSpec.latest()))
                .partitionResult(partition)
                .get()
                .offset();
    }

    /** Two things differ from the dump: this broker has its own topic ids, and every wait is over. */
    private static void restore(VersionOne old, TestApplication app) throws Exception {
        old.restoreTo(app.jdbc);
        app.jdbc.update("update messaging_inbox set due_at = 0");
        app.jdbc.update("update messaging_outbox set due_at = 0");
        for (String topic : List.of(old.group() + "-plain", old.group() + "-held")) {
            TestKafka.broker().createTopic(topic, 1);
            var topics = TestKafka.admin().describeTopics(List.of(topic)).allTopicNames();
            app.jdbc.update(
                    "update messaging_position set topic_id = ? where topic = ?",
                    topics.get().get(topic).topicId().toString(),
                    topic);
        }
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        for (String line : old.kafka()) {
            String[] words = line.split(" ", -1);
            if (words[0].equals("record")) {
                var record = TestKafka.record(words[1], words[2].equals("-") ? null : words[2], words[3]);
                record.headers().add("id", words[3].getBytes(UTF_8));
                records.add(record);
            } else {
                offsets.put(new TopicPartition(words[1], 0), new OffsetAndMetadata(Long.parseLong(words[2]), words[3]));
            }
        }
        TestKafka.send(records);
        TestKafka.admin().alterConsumerGroupOffsets(old.group(), offsets).all().get();
    }
}
