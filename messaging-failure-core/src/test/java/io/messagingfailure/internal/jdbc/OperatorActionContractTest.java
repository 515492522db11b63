package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.deadletter.DeadLetterFilter.ANY;
import static io.messagingfailure.deadletter.OperationException.Reason.CONFLICT;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.zaxxer.hikari.HikariDataSource;
import io.messagingfailure.deadletter.ActionResult;
import io.messagingfailure.deadletter.AuditEntry;
import io.messagingfailure.deadletter.DeadLetterDetail;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.deadletter.HistoryEntry;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.deadletter.ReplayProgress;
import io.messagingfailure.deadletter.ReplayState;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.jdbc.operator.Announcement;
import io.messagingfailure.internal.jdbc.operator.JdbcDeadLetters;
import io.messagingfailure.internal.jdbc.operator.Retention;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.runtime.Chore;
import io.messagingfailure.internal.runtime.HandlerRunners;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OperatorActionContractTest extends OperatorContract {

    private static final Duration MONTH = Duration.ofDays(30);

    @Test
    void aLimitTakesTheEarliestAndCoalescedOnesGoWhole() {
        storage.control("shop", "importer");
        List<Long> ids = bury(failed(5), failed(waiting(1), 2, FAILURE), failed(2), failed(4), failed(3));
        Selection two = Selection.all().withLimit(2);

        ActionResult dry = letters.replay(two.asDryRun(), "ann");
        assertThat(dry).extracting(ActionResult::actionId, ActionResult::count).containsExactly(null, 3L);
        assertThat(dry.note()).contains("overtaken before its turn is skipped");
        assertThat(letters.discard(Selection.of(ids.get(1)).asDryRun(), "ann").count())
                .isEqualTo(2);
        assertRefused(CONFLICT, "superseded", () -> letters.editAndReplay(ids.get(1), null, "ann"));
        assertThat(queued()).isEmpty();

        assertThat(letters.replay(two, "ann").count()).isEqualTo(3);
        assertThat(queued()).extracting(InboxRow::seq).containsExactly(1L, 2L, 3L);
        long revision = storage.control("shop", "importer").revision();
        assertThat(revision).isPositive();

        letters.discard(Selection.matching(ANY.withKey(bytes("key1"))), "bob");
        assertThat(remaining()).containsExactly(3L, 4L, 5L);
        assertThat(storage.control("shop", "importer").revision()).isGreaterThan(revision);
        assertThat(letters.audit(null, 9).items())
                .extracting(AuditEntry::actor, AuditEntry::action, AuditEntry::target, AuditEntry::count)
                .containsExactly(
                        tuple("bob", AuditEntry.Action.DISCARD, "key=(hidden)", 2L),
                        tuple("ann", AuditEntry.Action.REPLAY, "all, limit=2", 3L));
    }

    @Test
    void progressAccountsForEveryFateAndADiscardSparesWhatIsRetrying() {
        List<Long> ids = bury(failed(1), failed(2), failed(3), failed(4), failed(5));
        long action = letters.replay(Selection.all(), "ann").actionId();
        List<InboxRow> replays = queued();

        InboxRow retrying = replays.get(1).with(2, RowState.WAITING, 9_000, Attempts.NONE, FAILURE);
        settle(next().done(ids.get(0), false).insert(retrying).take(ids.get(1)));
        failAgain(replays.get(2), "again");
        letters.discard(Selection.of(ids.get(3)), "bob");

        assertThat(letters.progress(action)).isEqualTo(new ReplayProgress(action, 5, 1, 1, 1, 1, 1, 0));
        assertThat(letters.show(ids.get(1)).summary().state()).isEqualTo(ReplayState.RETRYING);
        assertRefused(CONFLICT, "being replayed", () -> letters.editAndReplay(ids.get(4), null, "ann"));
        assertThat(letters.replay(Selection.all(), "ann").skipped())
                .containsExactly(new ActionResult.Skipped(2, "They are being replayed already."));
        assertThat(letters.discard(Selection.all(), "bob").skipped())
                .extracting(ActionResult.Skipped::count)
                .containsExactly(1L);
        assertThat(remaining()).containsExactly(2L);
        assertThat(letters.progress(action)).isEqualTo(new ReplayProgress(action, 5, 0, 1, 1, 1, 2, 0));
        assertThat(store.settle(next().done(ids.get(4), false).build())).isEqualTo(Commit.FENCED);
    }

    @Test
    void editsKeepTheOriginalAndTheHistoryTellsAllInOrder() {
        long id = bury(failed(1)).get(0);

        letters.editAndReplay(id, null, "ann");
        assertThat(queued().get(0).envelope().value()).isNull();
        failAgain(queued().get(0), "second");
        long action = letters.editAndReplay(id, bytes("fixed"), "bob").actionId();

        DeadLetterDetail detail = letters.show(id);
        assertThat(detail.original()).isEqualTo(envelope(1));
        assertThat(detail.envelope()).isEqualTo(envelope(1).withValue(bytes("fixed")));
        assertThat(detail.summary().size()).isEqualTo(detail.envelope().size());
        assertThat(detail.failure()).isEqualTo(failure("second"));
        assertThat(detail.history())
                .extracting(entry -> entry.getClass().getSimpleName())
                .containsExactly("Failed", "Edited", "Replayed", "Edited", "Replayed");
        assertThat(detail.history()).endsWith(new HistoryEntry.Replayed(NOW, "bob", action));

        settle(next().done(id, false));
        assertThat(((HistoryEntry.Edited) letters.history(id).get(1)).previousValue())
                .isEqualTo(bytes(SECRET));
    }

    @Test
    void anOrphanIsQueuedOnlyWhileSomeApplicationAnnouncesItsHandler() {
        letters = lettersSeeing(List.of("*"));
        long id = bury("billing", false, failed(1)).get(0);
        HandlerRunners other =
                application(new HandlerInfo("biller", "billing", List.of(), Pattern.compile("ord.*"), false));
        new Announcement(storage::tables, other, "billing-app", Clock.offset(CLOCK, ofMinutes(-1))).runChunk();

        ActionResult refused = letters.replay(Selection.all(), "ann");
        assertThat(refused.count()).isZero();
        assertThat(refused.skipped().get(0).reason()).contains("topic 'orders' in group 'billing'");
        assertThat(letters.show(id).summary().orphan()).isTrue();
        assertRefused(CONFLICT, "No running application", () -> letters.editAndReplay(id, null, "ann"));

        storage.control("billing", "biller");
        new Announcement(storage::tables, other, "billing-app", CLOCK).runChunk();
        assertThat(letters.replay(Selection.all(), "ann").count()).isEqualTo(1);
        assertThat(storage.control("billing", "biller").revision()).isEqualTo(1);
    }

    @Test
    void twoReplaysAndThenTwoPurgesAtOnceShareTheWork() throws Exception {
        bury(LongStream.rangeClosed(1, 3_300)
                .mapToObj(seq -> failedAgo(seq, MONTH, "a.Root"))
                .toArray(InboxRow[]::new));

        List<Long> counts = twiceAtOnce(instance -> lettersOf(instance, IMPORTER)
                .replay(Selection.matching(ANY.withTopic("orders")).withLimit(2_100), "ann")
                .count());
        assertThat(counts.get(0) + counts.get(1)).isEqualTo(3_300);

        outside.update("delete from messaging_replay");
        twiceAtOnce(instance -> purge(instance, Duration.ofDays(7), null));
        assertThat(remaining()).isEmpty();
    }

    @Test
    void retentionSparesTheYoungTheHeldTheReplayedAndOtherGroups() {
        Failure old = failedAgo(0, MONTH, "a.Root").failure();
        List<Long> ids = bury(
                failedAgo(1, MONTH, "a.Root"),
                failedAgo(2, ofHours(1), "a.Root"),
                failedAgo(3, MONTH, "a.Root"),
                failed(waiting(4), 5, old),
                failed(5),
                failed(waiting(6), 7, old),
                failedAgo(7, MONTH, "a.Other"));
        bury("shop", true, failed(waiting(8), 9, old), failedAgo(9, MONTH, "a.Root"));
        bury("billing", false, failedAgo(10, MONTH, "a.Root"));
        bury(failed(waiting(envelope(new Partition("gone", 0), 11, null, null)), 11, old));
        new JdbcDeadLetters(
                        storage::tables,
                        application(IMPORTER),
                        "shop-app",
                        List.of(),
                        Clock.offset(CLOCK, MONTH.negated()))
                .editAndReplay(ids.get(2), null, "ann");
        letters.editAndReplay(ids.get(1), null, "ann");
        outside.update("delete from messaging_replay where seq = 2");

        purge(storage, null, null);
        assertThat(remaining()).hasSize(11);

        purge(storage, Duration.ofDays(7), null);
        assertThat(remaining()).containsExactly(2L, 3L, 4L, 5L, 8L, 9L, 10L, 11L);
        assertThat(outside.queryForList("select dead_letter_id from messaging_history", Long.class))
                .containsExactlyInAnyOrder(ids.get(1), ids.get(2));

        purge(storage, null, Duration.ofDays(7));
        assertThat(remaining()).containsExactly(2L, 3L, 4L, 5L, 8L, 9L, 10L);
    }

    @Test
    void historyIsPurgedOnlyAfterItsDeadLetterHasGone() {
        long id = bury(failed(1)).get(0);
        new JdbcDeadLetters(
                        storage::tables,
                        application(IMPORTER),
                        "shop-app",
                        List.of(),
                        Clock.offset(CLOCK, MONTH.negated()))
                .editAndReplay(id, null, "ann");

        purge(storage, Duration.ofDays(7), null);
        assertThat(letters.show(id).original()).isEqualTo(envelope(1));

        settle(next().done(id, false));
        purge(storage, Duration.ofDays(7), null);
        assertRefused(OperationException.Reason.NOT_FOUND, "no dead letter", () -> letters.history(id));
    }

    @Test
    void aTopicIsPurgedAsAnOrphanOnlyWhenItsHandlerHasBeenGoneForTheRetention() {
        bury(failed(
                waiting(envelope(new Partition("refunds", 0), 1, null, null)),
                1,
                failedAgo(0, MONTH, "a.Root").failure()));
        HandlerRunners other = application(new HandlerInfo("refunder", "shop", List.of("refunds"), null, false));
        Clock sixDaysAgo = Clock.offset(CLOCK, Duration.ofDays(-6));
        new Announcement(storage::tables, other, "refund-app", Clock.offset(sixDaysAgo, ofMinutes(-1))).runChunk();
        purge(storage, null, Duration.ofDays(5));
        assertThat(remaining()).as("another application's").containsExactly(1L);

        new Announcement(storage::tables, other, "shop-app", sixDaysAgo).runChunk();
        purge(storage, null, Duration.ofDays(7));
        assertThat(remaining()).containsExactly(1L);

        purge(storage, null, Duration.ofDays(5));
        assertThat(remaining()).isEmpty();
    }

    @Test
    void theHistoryTellsWhoDiscarded() {
        List<Long> ids = bury(failed(1), failed(2), failed(3));
        letters.editAndReplay(ids.get(0), null, "ann");

        long action = letters.discard(Selection.all().withLimit(2), "bob").actionId();

        HistoryEntry discarded = new HistoryEntry.Discarded(NOW, "bob", action);
        assertThat(letters.history(ids.get(0))).hasSize(2).endsWith(discarded);
        assertThat(letters.history(ids.get(1))).containsExactly(discarded);
        assertThat(letters.history(ids.get(2))).isEmpty();
    }

    @Test
    void aRetryingOrphanIsDiscardedWithItsInboxRowAndItsLaneIsFenced() {
        long id = bury(failed(1)).get(0);
        long action = letters.replay(Selection.all(), "ann").actionId();
        settle(next().insert(queued().get(0), waiting(2)).take(id));
        Changes stale = next();
        DeadLetters moved = lettersOf(storage, new HandlerInfo("importer", "shop", List.of("refunds"), null, false));

        assertThat(moved.discard(Selection.of(id), "bob").count()).isOne();

        assertThat(remaining()).isEmpty();
        assertThat(scan()).extracting(InboxEntry::seq).containsExactly(2L);
        assertThat(moved.progress(action)).isEqualTo(new ReplayProgress(action, 1, 0, 0, 0, 0, 1, 0));
        assertThat(store.settle(stale.build())).isEqualTo(Commit.FENCED);
    }

    private static long purge(JdbcStorage instance, Duration ofHandler, Duration ofOrphans) {
        Chore retention = new Retention(
                instance::tables,
                application(IMPORTER),
                "shop-app",
                CLOCK,
                name -> Optional.ofNullable(ofHandler),
                ofOrphans);
        long chunks = 1;
        while (retention.runChunk()) {
            chunks++;
        }
        return chunks;
    }

    private List<Long> twiceAtOnce(Function<JdbcStorage, Long> work) throws Exception {
        CyclicBarrier together = new CyclicBarrier(2);
        try (HikariDataSource second = database.pool(1)) {
            List<Future<Long>> results = threads.invokeAll(Stream.of(storage, open(second, DEFAULTS))
                    .<Callable<Long>>map(instance -> () -> {
                        together.await();
                        return work.apply(instance);
                    })
                    .toList());
            return List.of(results.get(0).get(), results.get(1).get());
        }
    }
}
