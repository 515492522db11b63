package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.deadletter.DeadLetterFilter.ANY;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.DeadLetterSummary;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Failure;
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
import java.time.Instant;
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
        assertThat(letters.progress(run).finished())
                .as("the owner may be in a call with those that are queued")
                .isFalse();
        assertThat(replays.dropQueued(ORDERS, run)).isTrue();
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
        assertThat(List.of(
                        cause.counted().count(),
                        waiting.untried(),
                        cause.nextTry().toEpochMilli()))
                .containsExactly(2L, 1L, 7_000L);
        assertThat(cause.example().lastFailure()).isEqualTo(FAILURE);
        assertThat(handlers.unfinished(IMPORTER).oldestTimestamp()).isEqualTo(1_000);

        handlers.ask(IMPORTER, false, null, null, "ann");
        assertThat(handlers.ask(IMPORTER, true, cause.id(), cause.counted(), "ann"))
                .isEqualTo(2);
        long newest = cause.counted().receivedBy();
        assertThat(storage.control("shop", "importer").requests())
                .containsExactly(
                        new WaitingRequest(1, false, NOW.toEpochMilli(), newest, Long.MAX_VALUE, null),
                        new WaitingRequest(
                                2,
                                true,
                                NOW.toEpochMilli(),
                                newest,
                                FAILURE.at().toEpochMilli(),
                                WaitingRequest.Cause.of(FAILURE)));
        assertThat(List.of(
                        cause.givenUp(),
                        handlers.waiting(IMPORTER).causes().get(0).givenUp()))
                .containsExactly(false, true);
        assertRefused(
                OperationException.Reason.CONFLICT, "given up", () -> handlers.ask(IMPORTER, false, null, null, "bob"));
        assertRefused(
                OperationException.Reason.NOT_FOUND,
                "of this cause",
                () -> handlers.ask(IMPORTER, true, "other", null, "ann"));
    }

    @Test
    void oneExceptionWithTwoSqlStatesIsTwoCausesAndGivingUpTakesOnlyWhatWasCounted() {
        settle(next().insert(failedWith(1, "42703", 100), failedWith(2, "42703", 200), failedWith(3, "22001", 200)));
        JdbcHandlerStore handlers =
                new JdbcHandlerStore(storage::tables, application(IMPORTER), "shop-app", List.of(), CLOCK);
        List<Waiting.Cause> causes = handlers.waiting(IMPORTER).causes();
        assertThat(causes)
                .extracting(Waiting.Cause::counted)
                .containsExactly(new Waiting.Counted(2, 200, 1_002), new Waiting.Counted(1, 200, 1_003));
        Waiting.Cause renamed = causes.get(0);

        settle(next().insert(failedWith(4, "42703", 201)));
        assertThat(handlers.ask(IMPORTER, true, renamed.id(), renamed.counted(), "ann"))
                .isEqualTo(2);
        assertThat(storage.control("shop", "importer").requests())
                .singleElement()
                .satisfies(request -> {
                    assertThat(request.cause().code()).isEqualTo("SQL state 42703");
                    assertThat(request.covers(request.cause(), 200, 1_002)).isTrue();
                    assertThat(request.covers(request.cause(), 200, 9_000))
                            .as("one that is tried again meanwhile")
                            .isTrue();
                    assertThat(request.covers(request.cause(), 201, 1_002)).isFalse();
                });
        assertThat(handlers.waiting(IMPORTER).causes())
                .extracting(Waiting.Cause::givenUp)
                .containsExactly(true, false);

        settle(next().insert(failedWith(5, "42703", 150)));
        assertThat(handlers.ask(IMPORTER, true, renamed.id(), renamed.counted(), "ann"))
                .as("one that was untried at the count has failed since")
                .isEqualTo(2);
        assertThat(storage.control("shop", "importer").requests().get(1).failedBy())
                .isEqualTo(1_002);
    }

    private static InboxRow failedWith(long seq, String sqlState, long receivedAt) {
        return new InboxRow(
                waiting(seq).envelope(),
                seq,
                seq,
                RowState.WAITING,
                receivedAt,
                receivedAt,
                Attempts.NONE.afterFailure(1, true, false, Attempts.Standing.DOUBTED),
                new Failure(
                        Instant.ofEpochMilli(1_000 + seq),
                        "a.Root",
                        null,
                        "a.Root",
                        "a.Importer.handle",
                        "a.Root\n\t(SQL state " + sqlState + ")\n\tat a.Importer.handle(Importer.java:1)\n"),
                0);
    }

    @Test
    void aReplayCountsAsRetryingOnlyOnceItHasFailedAndSaysWhatHasPutItOff() {
        bury(failed(1), failed(2), failed(3));
        long run = letters.replay(Selection.all(), "ann").actionId();
        InboxRow running = queued().get(0);
        InboxRow retrying = queued().get(1).with(2, RowState.WAITING, 9_000, Attempts.NONE, FAILURE);
        settle(next().insert(running, retrying).take(running.deadLetterId()).take(retrying.deadLetterId()));
        assertThat(letters.progress(run)).isEqualTo(new ReplayProgress(run, 3, 2, 1, 0, 0, 0, 0));

        store.replays().bypassed(run, "a.GatewayDown");
        assertThat(repairs.obstacles(run)).last().asString().contains("bypassed", "a.GatewayDown");
        store.replays().count(run, 1, 0);
        assertThat(repairs.obstacles(run)).noneMatch(obstacle -> obstacle.contains("bypassed"));
    }

    @Test
    void cancellingEndsAtOnceWhatNoLaneOwns() {
        bury(failed(1), failed(2));
        long run = letters.replay(Selection.all(), "ann").actionId();
        outside.update("update messaging_position set owner = null");

        letters.cancel(run, "bob");

        assertThat(letters.progress(run)).isEqualTo(new ReplayProgress(run, 2, 0, 0, 0, 0, 2, 0));
    }
}
