package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.deadletter.OperationException.Reason.CONFLICT;
import static io.messagingfailure.deadletter.OperationException.Reason.INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.deadletter.ActionResult;
import io.messagingfailure.deadletter.DeadLetterFilter;
import io.messagingfailure.deadletter.DeadLetterSummary;
import io.messagingfailure.deadletter.ReplayProgress;
import io.messagingfailure.deadletter.ReplayState;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.FailedKey;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.KeyHash;
import java.util.List;
import org.junit.jupiter.api.Test;

class OvertakenContractTest extends OperatorContract {

    private static InboxRow ofKey(String key, long seq, long winnerSeq) {
        return failed(
                waiting(envelope(ORDERS, seq, key == null ? null : bytes(key), bytes(SECRET))), winnerSeq, FAILURE);
    }

    private static InboxRow ofKey(String key, long seq) {
        return ofKey(key, seq, seq);
    }

    private static List<FailedKey> key(String key, long first, long last) {
        return List.of(new FailedKey(ORDERS, KeyHash.of(bytes(key)), first, last));
    }

    private void overtakeAll(String key) {
        settle(next().deleteKeys(key(key, 0, 0)));
    }

    private List<Long> listedAsOvertaken() {
        return letters.list(DeadLetterFilter.ANY, null, 100).items().stream()
                .filter(DeadLetterSummary::overtaken)
                .map(DeadLetterSummary::offset)
                .sorted()
                .toList();
    }

    @Test
    void aReplayPassesOverWhatTheListShowsAsOvertakenAndSaysWhy() {
        List<Long> ids = bury(ofKey("a", 1), ofKey("b", 2), ofKey("a", 3), ofKey(null, 4), ofKey("c", 5));
        settle(next().replaceKeys(key("a", 3, 3)).deleteKeys(key("b", 2, 2)));

        assertThat(listedAsOvertaken()).containsExactly(1L, 2L);
        assertThat(letters.show(ids.get(0)).summary().overtaken()).isTrue();
        assertThat(letters.show(ids.get(2)).summary().overtaken()).isFalse();
        ActionResult preview = letters.replay(Selection.all().asDryRun(), "ann");
        assertThat(preview.count()).isEqualTo(3);
        assertThat(preview.overtaken()).isEqualTo(2);

        ActionResult trial = letters.replay(Selection.all().withLimit(2), "ann");
        assertThat(queued()).extracting(InboxRow::seq).containsExactly(3L, 4L);
        assertThat(trial.skipped()).singleElement().satisfies(skipped -> {
            assertThat(skipped.count()).isEqualTo(2);
            assertThat(skipped.reason()).contains("later message", "includeOvertaken");
        });

        ActionResult rest = letters.replay(Selection.all().includeOvertaken(), "ann");
        assertThat(rest.count()).isEqualTo(3);
        assertThat(rest.overtaken()).isEqualTo(2);
        assertThat(store.includingOvertaken(ids)).containsOnly(ids.get(0), ids.get(1), ids.get(4));
        assertThat(letters.audit(null, 1).items().get(0).target()).isEqualTo("all, includeOvertaken");
    }

    @Test
    void aFilterTellsTheOvertakenFromTheRestAndADiscardTakesNoneThatWasOvertakenAfterItsDryRun() {
        List<Long> ids = bury(ofKey("a", 1), ofKey("b", 2), ofKey(null, 3), ofKey("c", 4), ofKey("d", 5));
        overtakeAll("a");
        overtakeAll("c");
        DeadLetterFilter overtaken = DeadLetterFilter.ANY.withOvertaken(true);
        Selection selection = Selection.matching(overtaken);

        assertThat(letters.list(overtaken, null, 10).items())
                .extracting(DeadLetterSummary::offset)
                .containsOnly(1L, 4L);
        assertThat(letters.count(overtaken.withOvertaken(false)).total()).isEqualTo(3);
        String stale = letters.discard(selection.asDryRun(), "ann").dryRunToken();
        overtakeAll("b");
        letters.discard(Selection.of(ids.get(0)), "bob");
        assertRefused(CONFLICT, "Count again", () -> letters.discard(selection.countedBy(stale), "ann"));
        String token = letters.discard(selection.asDryRun(), "ann").dryRunToken();
        overtakeAll("d");

        assertThat(letters.discard(selection.countedBy(token), "ann").count()).isEqualTo(2);
        assertThat(remaining()).containsExactly(3L, 5L);
    }

    @Test
    void coalescedDeadLettersCountAsTheirWinner() {
        List<Long> ids = bury(ofKey("a", 1, 2), ofKey(null, 2), ofKey(null, 3, 5), ofKey("b", 4, 5), ofKey("c", 5));
        overtakeAll("c");

        assertThat(listedAsOvertaken()).containsExactly(3L, 4L, 5L);
        ActionResult result = letters.replay(Selection.of(List.of(ids.get(0), ids.get(2))), "ann");
        assertThat(result.count()).isEqualTo(2);
        assertThat(result.overtaken()).isEqualTo(3);
    }

    @Test
    void anEditOfAnOvertakenDeadLetterChangesNothingUnlessItIsIncluded() {
        long id = bury(ofKey("a", 1)).get(0);
        overtakeAll("a");

        ActionResult skipped = letters.editAndReplay(id, bytes("new"), "ann");
        assertThat(skipped.count()).isZero();
        assertThat(skipped.skipped().get(0).reason()).contains("includeOvertaken");
        assertThat(letters.progress(skipped.actionId()).finished()).isTrue();
        Selection included = Selection.of(id).includeOvertaken();
        assertThat(letters.editAndReplay(included.asDryRun(), bytes("new"), "ann")
                        .count())
                .isOne();
        assertThat(letters.show(id).envelope().value()).isEqualTo(bytes(SECRET));
        assertThat(letters.history(id)).isEmpty();

        assertThat(letters.editAndReplay(included, bytes("new"), "ann").count()).isOne();
        assertThat(queued().get(0).envelope().value()).isEqualTo(bytes("new"));
        assertThat(store.includingOvertaken(List.of(id))).containsOnly(id);
        assertRefused(INVALID, "exactly one", () -> letters.editAndReplay(Selection.all(), null, "ann"));
    }

    @Test
    void aHandlerWithReplayOvertakenGetsThemAll() {
        List<Long> ids = bury(ofKey("a", 1), ofKey("a", 2));
        overtakeAll("a");
        letters = lettersOf(storage, new HandlerInfo("importer", "shop", List.of("orders"), null, true));

        assertThat(letters.editAndReplay(ids.get(0), null, "ann").count()).isOne();
        assertThat(letters.replay(Selection.all(), "ann").count()).isOne();
        assertThat(listedAsOvertaken()).containsExactly(1L, 2L);
    }

    @Test
    void aReplayThatTheLaneSkipsShowsInTheProgressAndStaysADeadLetter() {
        List<Long> ids = bury(ofKey("a", 1), ofKey("b", 2), ofKey("c", 3));
        long action = letters.replay(Selection.all(), "ann").actionId();
        InboxRow retrying = queued().get(1);
        settle(next().insert(retrying).take(ids.get(1)));

        settle(next().skip(ids.get(0), false)
                .delete(retrying)
                .skip(ids.get(1), true)
                .done(ids.get(2), false));

        assertThat(letters.progress(action)).isEqualTo(new ReplayProgress(action, 3, 0, 0, 1, 0, 0, 2));
        assertThat(letters.list(DeadLetterFilter.ANY, null, 10).items())
                .extracting(DeadLetterSummary::state)
                .containsExactly(ReplayState.DEAD, ReplayState.DEAD);
        assertThat(store.settle(next().skip(ids.get(0), false).build())).isEqualTo(Commit.FENCED);
    }

    @Test
    void aFailedKeyGoesWithItsLastDeadLetter() {
        List<Long> ids = bury(ofKey("a", 1), ofKey("a", 2), ofKey("b", 3));
        InboxRow onItsWay = ofKey("b", 9);
        settle(next().insert(onItsWay).replaceKeys(key("b", 3, 9)));

        letters.discard(Selection.of(ids.subList(1, 3)), "ann");
        store.moveToDeadLetters(List.of(onItsWay), letter -> letter, false);
        assertThat(remaining()).containsExactly(1L, 9L);
        assertThat(listedAsOvertaken()).isEmpty();

        letters.discard(Selection.all(), "ann");
        assertThat(count("messaging_failed_key")).isZero();
    }
}
