package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.deadletter.DeadLetterFilter.ANY;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.DeadLetterSummary;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Header;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.deadletter.Page;
import io.messagingfailure.deadletter.ReplayProgress;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.internal.jdbc.operator.JdbcHandlerStore;
import io.messagingfailure.internal.jdbc.operator.JdbcRepairs;
import io.messagingfailure.internal.operations.Action;
import io.messagingfailure.internal.operations.Repairs;
import io.messagingfailure.internal.operations.Waiting;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.ReplayRun;
import io.messagingfailure.internal.port.Replays;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.port.WaitingRequest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the endpoint does beyond the beans, and how lanes learn of it, on every database. */
class SteeringContractTest extends OperatorContract {

    private Repairs repairs;

    @BeforeEach
    void openRepairs() {
        repairs = new JdbcRepairs(storage::tables, application(IMPORTER), "shop-app", List.of(), CLOCK);
    }

    @Test
    void aHeaderNarrowsQueriesActionsAndTheExportAlike() {
        Header north = new Header("tenant", bytes("north"));
        List<Long> ids = bury(
                failed(waiting(envelope(
                        ORDERS, 1, bytes("long key"), bytes("a"), new Header("binary", new byte[] {-1, 0}), north))),
                failed(waiting(envelope(ORDERS, 2, null, bytes("b"), new Header("tenant", bytes("north-east"))))),
                failed(waiting(envelope(ORDERS, 3, null, bytes("c"), north))));
        DeadLetters ofNorth = repairs.with(new Repairs.Options(north, null, null));

        assertThat(ofNorth.list(ANY, null, 10).items())
                .extracting(DeadLetterSummary::offset)
                .containsExactly(3L, 1L);
        Page<DeadLetter> first = repairs.records(Selection.all(), north, 0, 10, 1);
        Page<DeadLetter> second = repairs.records(Selection.all(), north, Long.parseLong(first.next()), 10, 1);
        assertThat(List.of(first.items().get(0).id(), second.items().get(0).id()))
                .containsExactly(ids.get(0), ids.get(2));
        assertThat(second.next()).isNull();
        assertThat(repairs.keys(ids, 4).values()).containsExactly(bytes("long"));
        String token = ofNorth.discard(Selection.all().asDryRun(), "ann").dryRunToken();
        assertRefused(
                OperationException.Reason.INVALID,
                "same",
                () -> letters.discard(Selection.all().countedBy(token), "ann"));
        assertThat(ofNorth.discard(Selection.all().countedBy(token), "ann").count())
                .isEqualTo(2);
        assertThat(remaining()).containsExactly(2L);
        assertThat(letters.audit(null, 1).items().get(0).target())
                .contains("header")
                .doesNotContain("north");
    }

    @Test
    void aRunIsPacedStoppedAndCancelledThroughItsAuditRow() {
        bury(failed(1), failed(2), failed(3), failed(4));
        long run = repairs.with(new Repairs.Options(null, "mine", null))
                .replay(Selection.all().withRate(7), "ann")
                .actionId();
        Replays replays = store.replays();
        assertThat(replays.queuedRuns(ORDERS)).containsExactly(run);
        assertThat(replays.queued(ORDERS, List.of(run + 1), 10, 10_000)).isEmpty();
        List<InboxRow> begun = replays.queued(ORDERS, List.of(run), 2, 10_000);
        assertThat(replays.runsOf(List.of(begun.get(0).deadLetterId()))).containsValue(run);
        failAgain(begun.get(0), "again");
        settle(next().insert(begun.get(1)).take(begun.get(1).deadLetterId()));

        assertThat(List.of(replays.pace(run, 5, 9), replays.pace(run, 8, 12))).containsExactly(true, false);
        replays.count(run, 3, 2);
        replays.stop(run);
        assertThat(replays.read(run)).isEqualTo(new ReplayRun(run, 7, 9, true, true, 3, 2));
        assertThat(replays.withdrawn(ORDERS)).isEqualTo(Map.of(2L, false));
        letters.cancel(run, "bob");
        assertThat(replays.dropQueued(ORDERS, run)).isFalse();
        assertThat(replays.withdrawn(ORDERS)).isEqualTo(Map.of(2L, true));
        settle(next().delete(begun.get(1)).skip(begun.get(1).deadLetterId(), true));

        Action action = repairs.actions("mine", null, 10).items().get(0);
        assertThat(action.progress()).isEqualTo(new ReplayProgress(run, 4, 0, 0, 0, 1, 3, 0));
        assertThat(action.failedWith()).isEqualTo("a.Root at a.Importer.handle");
        assertThat(remaining()).hasSize(4);
        assertRefused(OperationException.Reason.CONFLICT, "finished", () -> letters.cancel(run, "bob"));
    }

    @Test
    void aSelectionSaysHowFastItsReplayGoesAndWhetherItMayStop() {
        bury(failed(1));
        long run = letters.replay(
                        Selection.all()
                                .keepGoing()
                                .withRate(1_000_000)
                                .withLimit(5)
                                .includeOvertaken(),
                        "ann")
                .actionId();

        assertThat(store.replays().read(run)).isEqualTo(new ReplayRun(run, 1_000_000, 0, false, false, 0, 0));
        assertRefused(
                OperationException.Reason.INVALID, "rate", () -> Selection.all().withRate(0));
        assertRefused(
                OperationException.Reason.INVALID, "rate", () -> Selection.all().withRate(1_000_001));
    }

    @Test
    void aReplayWhoseInstanceDiedWhileQueueingEndsAsInterrupted() {
        long run = letters.replay(Selection.all(), "ann").actionId();
        outside.update("update messaging_audit set pending = 5, active_at = ?", NOW.toEpochMilli() - 59_000);
        assertThat(letters.progress(run).finished()).isFalse();

        outside.update("update messaging_audit set active_at = active_at - 1000");

        assertThat(repairs.replay(run).stage()).isEqualTo(Action.Stage.INTERRUPTED);
        assertThat(letters.progress(run)).isEqualTo(new ReplayProgress(run, 5, 0, 0, 0, 0, 5, 0));
    }

    @Test
    void waitingRowsAreGroupedByCauseAndARequestReachesTheLanes() {
        Attempts tried = Attempts.NONE.afterFailure(1, true, false, Attempts.Standing.DOUBTED);
        settle(next().insert(
                        waiting(1).with(1, RowState.WAITING, 9_000, tried, FAILURE.withText("quick", "")),
                        waiting(2).with(2, RowState.WAITING, 7_000, tried, FAILURE),
                        waiting(3)));
        JdbcHandlerStore handlers =
                new JdbcHandlerStore(storage::tables, application(IMPORTER), "shop-app", List.of(), CLOCK);

        Waiting waiting = handlers.waiting(IMPORTER);
        Waiting.Cause cause = waiting.causes().get(0);
        assertThat(List.of(cause.count(), waiting.untried(), cause.nextTry().toEpochMilli()))
                .containsExactly(2L, 1L, 7_000L);
        assertThat(cause.example().lastFailure()).isEqualTo(FAILURE);
        assertThat(handlers.unfinished(IMPORTER).oldestTimestamp()).isEqualTo(1_000);

        assertThat(handlers.ask(IMPORTER, true, cause.id(), "ann")).isEqualTo(2);
        handlers.ask(IMPORTER, false, null, "ann");
        assertThat(storage.control("shop", "importer").requests())
                .containsExactly(
                        new WaitingRequest(1, true, NOW.toEpochMilli(), "a.Root", "a.Importer.handle"),
                        new WaitingRequest(2, false, NOW.toEpochMilli(), null, ""));
        assertRefused(
                OperationException.Reason.NOT_FOUND,
                "of this cause",
                () -> handlers.ask(IMPORTER, true, "other", "ann"));
    }
}
