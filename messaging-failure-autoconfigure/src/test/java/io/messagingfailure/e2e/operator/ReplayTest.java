package io.messagingfailure.e2e.operator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.deadletter.ActionResult;
import io.messagingfailure.deadletter.DeadLetterDetail;
import io.messagingfailure.deadletter.DeadLetterFilter;
import io.messagingfailure.deadletter.DeadLetterSummary;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.FailureGroup;
import io.messagingfailure.deadletter.HistoryEntry;
import io.messagingfailure.deadletter.ReplayProgress;
import io.messagingfailure.deadletter.ReplayState;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.engine.control.KeyWait;
import io.messagingfailure.support.TestKafka;
import java.net.ConnectException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;

class ReplayTest extends OperatorScenario {

    @Test
    void tenAreTriedAndThenTwoOperatorsReplayTheRestOnceAndInKeyOrder() {
        TestKafka.send(IntStream.range(0, 5_000)
                .mapToObj(i -> TestKafka.record(app.topic, "key" + i % 7, "bad" + i))
                .toList());
        start();
        awaitDeadLetters(5_000);
        orders.rejects = value -> false;

        FailureGroup largest = deadLetters.groups(DeadLetterFilter.ANY).get(0);
        Selection group = Selection.matching(DeadLetterFilter.ANY.withFailureGroup(largest.id()));
        ActionResult preview = deadLetters.replay(group.asDryRun(), "ann");
        ActionResult trial = deadLetters.replay(group.withLimit(10), "ann");
        ReplayProgress progress = deadLetters.progress(trial.actionId());

        assertThat(preview.count()).isEqualTo(5_000);
        assertThat(progress.total()).isEqualTo(10);
        assertThat(awaitEnd(trial).succeeded()).isEqualTo(10);
        assertThat(orders.handled).hasSize(10);

        CompletableFuture<ActionResult> bobs =
                CompletableFuture.supplyAsync(() -> deadLetters.replay(Selection.all(), "bob"));
        ActionResult anns = deadLetters.replay(group, "ann");

        assertThat(awaitEnd(anns).succeeded() + awaitEnd(bobs.join()).succeeded())
                .isEqualTo(4_990);
        assertThat(orders.values()).hasSize(5_000);
        orders.values().stream()
                .map(value -> Integer.valueOf(value.substring(3)))
                .collect(Collectors.groupingBy(number -> number % 7))
                .values()
                .forEach(ofKey -> assertThat(ofKey).isSorted().doesNotHaveDuplicates());
        assertThat(app.count("messaging_history")).isZero();
    }

    @Test
    void aReplayPutsNoOldVersionOverANewOneOrATombstoneUnlessItIsAskedTo() {
        send("updated", "bad5", "6");
        send("deleted", "bad1", null);
        send("latest", "1", "bad2");
        start();
        awaitDeadLetters(3);
        eventually(() -> assertThat(orders.values()).hasSize(3));
        orders.rejects = value -> false;
        orders.handled.clear();

        ActionResult replay = deadLetters.replay(Selection.all(), "ann");
        assertThat(replay.overtaken()).isEqualTo(2);
        assertThat(awaitEnd(replay).succeeded()).isOne();
        assertThat(orders.values()).containsExactly("bad2");

        assertThat(awaitEnd(deadLetters.replay(Selection.all().includeOvertaken(), "ann"))
                        .succeeded())
                .isEqualTo(2);
        assertThat(orders.values()).containsOnly("bad2", "bad5", "bad1");
        assertThat(app.count("messaging_failed_key")).isZero();
    }

    @Test
    void aDeadLetterThatIsOvertakenWhileItIsQueuedIsSkipped() {
        send("a", "bad5");
        start();
        awaitDeadLetters(1);
        orders.rejects = value -> {
            if (value.equals("bad5")) {
                throw new IllegalStateException(new ConnectException());
            }
            return false;
        };
        ActionResult replay = deadLetters.replay(Selection.all(), "ann");

        eventually(() ->
                assertThat(deadLetters.progress(replay.actionId()).retrying()).isOne());

        send("a", "6");

        assertThat(awaitEnd(replay)).isEqualTo(new ReplayProgress(replay.actionId(), 1, 0, 0, 0, 0, 0, 1));
        assertThat(orders.values()).containsExactly("6");
        assertThat(awaitDeadLetters(1).get(0).overtaken()).isTrue();
    }

    @Test
    void aHandlerWithReplayOvertakenAnnouncesThatAndSkipsNothing() {
        send("a", "bad5", "6");
        start("messaging.handlers.orders.dead-letter.replay-overtaken=true");
        awaitDeadLetters(1);
        eventually(() -> assertThat(orders.values()).containsExactly("6"));
        eventually(
                () -> assertThat(app.jdbc.queryForList("select replay_overtaken from messaging_handler", Boolean.class))
                        .contains(true));
        orders.rejects = value -> false;

        assertThat(awaitEnd(deadLetters.replay(Selection.all(), "ann")).succeeded())
                .isOne();
        assertThat(orders.values()).containsExactly("6", "bad5");
    }

    @Test
    void oddRecordsAreUnchangedAfterFiftyReplaysThatFail() {
        byte[] binary = {0, -1, -61, 40};
        List<org.apache.kafka.common.header.Header> headers = List.of(
                new RecordHeader("twice", binary),
                new RecordHeader("", new byte[0]),
                new RecordHeader("twice", (byte[]) null),
                new RecordHeader("\0<b>\u00e9", binary));
        List<ProducerRecord<byte[], byte[]>> sent = List.of(
                new ProducerRecord<>(app.topic, 0, (byte[]) null, new byte[0], headers),
                new ProducerRecord<>(app.topic, 0, new byte[0], null, List.of()),
                new ProducerRecord<>(app.topic, 0, binary, binary, headers));
        orders.rejects = value -> true;
        TestKafka.send(sent);
        start();
        List<Long> ids = awaitDeadLetters(3).stream().map(DeadLetterSummary::id).toList();
        List<Envelope> before =
                ids.stream().map(id -> deadLetters.show(id).envelope()).toList();

        for (int round = 0; round < 50; round++) {
            assertThat(awaitEnd(deadLetters.replay(Selection.of(ids), "ann")).failedAgain())
                    .isEqualTo(3);
        }

        assertThat(ids.stream().map(id -> deadLetters.show(id).envelope())).isEqualTo(before);
        DeadLetterDetail first = deadLetters.show(ids.get(0));
        assertThat(first.summary().replays()).isEqualTo(50);
        assertThat(first.history())
                .hasSize(100)
                .hasOnlyElementsOfTypes(HistoryEntry.Failed.class, HistoryEntry.Replayed.class);

        orders.rejects = value -> false;
        awaitEnd(deadLetters.replay(Selection.all(), "ann"));
        assertThat(orders.handled).zipSatisfy(sent, (got, original) -> {
            assertThat(got.key()).isEqualTo(original.key());
            assertThat(got.value()).isEqualTo(original.value());
            assertThat(got.headers().lastHeader("messaging_replay")).isNotNull();
            got.headers().remove("kafka_deliveryAttempt").remove("messaging_replay");
            assertThat(got.headers().toArray()).isEqualTo(original.headers().toArray());
            assertThat(got.timestamp()).isEqualTo(before.get((int) got.offset()).timestamp());
        });
    }

    @Test
    void aHeldKeyGoesOnAfterAReplayAnEditOrADiscardFromAnotherInstance() {
        send("a", "bad-a", "a2");
        send("b", "bad-b", "b2");
        send("c", "bad-c", "c2");
        start("messaging.dead-letter.hold-key=true");
        awaitDeadLetters(3);
        startBystander();
        assertThat(orders.values()).isEmpty();

        long edited = holderOf("a");
        deadLetters.editAndReplay(edited, "fixed".getBytes(UTF_8), "ann");
        eventually(() -> assertThat(orders.values()).containsExactly("fixed", "a2"));
        assertThat(((HistoryEntry.Edited) deadLetters.history(edited).get(0)).previousValue())
                .asString(UTF_8)
                .isEqualTo("bad-a");

        deadLetters.discard(Selection.of(holderOf("b")), "ann");
        eventually(() -> assertThat(orders.values()).containsExactly("fixed", "a2", "b2"));

        assertThat(awaitEnd(deadLetters.replay(Selection.all(), "ann")).failedAgain())
                .isEqualTo(1);
        orders.rejects = value -> false;
        deadLetters.replay(Selection.of(holderOf("c")), "ann");
        eventually(() -> assertThat(orders.values()).containsExactly("fixed", "a2", "b2", "bad-c", "c2"));
        eventually(() -> assertThat(app.count("messaging_inbox")).isZero());
    }

    private long holderOf(String key) {
        KeyWait wait = handlers.waitingFor("orders", key.getBytes(UTF_8)).get(0);
        assertThat(wait.reason()).isEqualTo(KeyWait.Reason.DEAD_LETTER);
        return wait.deadLetterId();
    }

    @Test
    void aDeadLetterThatNoHandlerReadsStaysVisibleAndIsNotQueued() {
        send("a", "bad");
        start();
        awaitDeadLetters(1);
        app.close();
        start("topic=" + TestKafka.newTopic("other", 1), "auto=false");

        ActionResult result = deadLetters.replay(Selection.all(), "ann");

        assertThat(result.count()).isZero();
        assertThat(result.skipped().get(0).reason()).contains(app.topic, app.group);
        assertThat(awaitDeadLetters(1).get(0))
                .extracting(DeadLetterSummary::orphan, DeadLetterSummary::state)
                .containsExactly(true, ReplayState.DEAD);
        assertThat(handlers.overview().handlers().get("orders").orphans()).isEqualTo(1);
    }

    @Test
    void retentionCountsFromTheFailureAndNotFromTheRecord() throws Exception {
        String topic = TestKafka.uniqueName("kept");
        TestKafka.admin()
                .createTopics(List.of(new NewTopic(topic, 1, (short) 1).configs(Map.of("retention.ms", "-1"))))
                .all()
                .get();
        long monthAgo = Instant.now().minus(Duration.ofDays(30)).toEpochMilli();
        TestKafka.send(List.of(
                new ProducerRecord<>(topic, 0, monthAgo, null, "bad, sent long ago".getBytes(UTF_8)),
                TestKafka.record(topic, null, "bad, failed long ago")));
        start("topic=" + topic);
        awaitDeadLetters(2);
        app.close();
        app.jdbc.update("update messaging_dead_letter set failed_at = ? where record_offset = 1", monthAgo);

        start("messaging.handlers.orders.dead-letter.retention=7", "auto=false");

        assertThat(awaitDeadLetters(1).get(0).offset()).isZero();
        assertThatThrownBy(() -> start("messaging.dead-letter.retention=0"))
                .hasStackTraceContaining("under 'messaging.dead-letter'")
                .hasStackTraceContaining("property retention")
                .hasRootCauseMessage("The retention must be from 1s to 36500d. Leave it out to purge nothing");
    }
}
