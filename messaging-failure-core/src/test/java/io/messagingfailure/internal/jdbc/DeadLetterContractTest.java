package io.messagingfailure.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.DeadLetterInterceptor;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.deadletter.Header;
import io.messagingfailure.internal.port.Attempts;
import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.KeyHash;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.port.StoreException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DeadLetterContractTest extends PortContract {

    @Test
    void oddRecordsAndHugeFailuresSurviveTheInboxAndTheDeadLetters() {
        byte[] none = {};
        byte[] binary = {0, -1, '\'', '\\', -128, '{'};
        List<Envelope> records = List.of(
                envelope(ORDERS, 0, null, null),
                envelope(ORDERS, 1, none, none, new Header("", none)),
                envelope(
                        ORDERS,
                        2,
                        binary,
                        binary,
                        new Header("h", null),
                        new Header("\0é", binary),
                        new Header("h", none)),
                new Envelope("orders", 0, 3, -1, true, null, none, List.of()));
        String huge = "\0\"{NULL},\\\uD83D\uDE00\uD800".repeat(100_000);
        List<Failure> failures = List.of(failure(null), failure(""), failure(huge), failure("NULL"));
        List<InboxRow> rows = IntStream.range(0, 4)
                .mapToObj(i -> failed(waiting(records.get(i)), i, failures.get(i)))
                .toList();
        settle(next().insert(rows.toArray(InboxRow[]::new)));
        assertThat(store.failed(ORDERS, -1, 10, 1_000)).isEqualTo(rows);

        List<DeadLetter> letters = store.moveToDeadLetters(rows, letter -> letter, false);
        queueAll();

        List<InboxRow> replays = store.queuedReplays(ORDERS, 10, 1_000);
        assertThat(replays).extracting(InboxRow::envelope).isEqualTo(records);
        assertThat(replays)
                .extracting(InboxRow::deadLetterId)
                .isEqualTo(letters.stream().map(DeadLetter::id).toList());
        assertThat(backend.deadLetters())
                .isEqualTo(letters)
                .extracting(DeadLetter::failure)
                .isEqualTo(failures);
        assertThat(scan()).isEmpty();
    }

    @Test
    void anInterceptorChangesOnlyTheValueTheHeadersAndTheFailure() {
        settle(next().insert(failed(1)));
        Envelope changed = envelope(new Partition("elsewhere", 9), 99, null, bytes("redacted"), new Header("h", null));

        List<DeadLetter> letters = store.moveToDeadLetters(
                List.of(failed(1)),
                letter -> {
                    assertThat(letter).isEqualTo(letter(0, envelope(1), FAILURE));
                    backend.apply(1);
                    return letter.withEnvelope(changed).withFailure(failure("other"));
                },
                false);
        queueAll();

        Envelope expected = envelope(1).withValue(changed.value()).withHeaders(changed.headers());
        InboxRow replay = store.queuedReplays(ORDERS, 1, 1).get(0);
        assertThat(replay.envelope()).isEqualTo(expected);
        assertThat(letters).containsExactly(letter(replay.deadLetterId(), expected, failure("other")));
        assertThat(backend.applied()).containsExactly(1);
    }

    @Test
    void aFailingInterceptorLeavesEverythingAsItWas() {
        settle(next().insert(failed(1)));
        DeadLetterInterceptor throwing = letter -> {
            backend.apply(1);
            throw new NoClassDefFoundError(SECRET);
        };

        for (DeadLetterInterceptor interceptor : List.of(throwing, letter -> null)) {
            assertThatThrownBy(() -> store.moveToDeadLetters(List.of(failed(1)), interceptor, false))
                    .isInstanceOf(StoreException.class)
                    .hasMessageContaining("orders-0@1")
                    .hasMessageNotContaining(SECRET);
        }
        assertThat(scan()).hasSize(1);
        assertThat(backend.applied()).isEmpty();
        assertThat(backend.deadLetters()).isEmpty();
    }

    @Test
    void onlyAWinnerWithAKeyLeavesAStub() {
        InboxRow[] rows = {
            failed(waiting(1), 2, FAILURE), failed(2), failed(waiting(envelope(ORDERS, 3, null, bytes("v"))))
        };
        settle(next().insert(rows).insert(waiting(4)));

        assertThat(store.moveToDeadLetters(List.of(rows), letter -> letter, true))
                .hasSize(3);

        assertThat(scan()).extracting(InboxEntry::seq).containsExactly(2L, 4L);
        assertThat(scan().get(0).keyHash()).isEqualTo(KeyHash.of(bytes("key2")));
        assertThat(store.load(List.of(failed(2).id())).get(0).envelope().value())
                .isNull();
        assertThat(store.moveToDeadLetters(List.of(failed(2), failed(4)), letter -> null, true))
                .as("rows that are not there as failed")
                .isEmpty();
        store.releaseHolds(ORDERS);
        assertThat(scan()).containsExactly(waiting(4).entry());
    }

    @Test
    void failedReplaysKeepTheIdAndTheBytes() {
        Envelope original = envelope(ORDERS, 7, bytes("k"), bytes("v"), new Header("h", bytes("1")));
        long id = deadLetter(failed(waiting(original), 7, failure("0"))).get(0).id();

        for (int i = 1; i <= 2; i++) {
            queueAll();
            InboxRow replay = failed(store.queuedReplays(ORDERS, 1, 1).get(0), 7, failure("" + i));
            settle(next().insert(replay).take(id));
            assertThat(store.queuedReplays(ORDERS, 1, 1)).isEmpty();
            assertThat(store.moveToDeadLetters(List.of(replay), letter -> letter, false))
                    .containsExactly(letter(id, original, failure("" + i)));
        }

        assertThat(backend.deadLetters()).containsExactly(letter(id, original, failure("2")));
    }

    @Test
    void aReplayWhoseDeadLetterVanishedBecomesANewOne() {
        long id = deadLetter(failed(1)).get(0).id();
        queueAll();
        InboxRow replay = failed(store.queuedReplays(ORDERS, 1, 1).get(0));
        settle(next().insert(replay).take(id));
        assertThat(store.moveToDeadLetters(List.of(failed(1)), letter -> letter, false))
                .as("a stale mover's copy from before the replay")
                .isEmpty();
        backend.deleteDeadLetters();

        List<DeadLetter> letters = store.moveToDeadLetters(
                List.of(replay),
                letter -> {
                    assertThat(letter.id()).isZero();
                    return letter;
                },
                false);

        assertThat(letters).hasSize(1).isEqualTo(backend.deadLetters());
    }

    @Test
    void aReplayIsTakenOrFinishedOnlyWhileItIsQueued() {
        List<DeadLetter> letters = deadLetter(failed(1), failed(2));
        long first = letters.get(0).id();
        long second = letters.get(1).id();
        assertThat(store.settle(next().insert(waiting(1)).take(first).build())).isEqualTo(Commit.FENCED);
        assertThat(store.settle(next().done(first, false).build())).isEqualTo(Commit.FENCED);
        assertThat(scan()).isEmpty();

        queueAll();
        assertThat(store.settle(next().take(first).done(first, false).build())).isEqualTo(Commit.FENCED);
        settle(next().take(first).done(second, false));
        assertThat(store.settle(next().take(first).build())).isEqualTo(Commit.FENCED);
        settle(next().done(first, true));

        assertThat(backend.deadLetters()).isEmpty();
    }

    @Test
    void aSupersededDeadLetterIsReplayedOnlyWithItsWinner() {
        List<DeadLetter> letters = deadLetter(failed(3), failed(2), failed(waiting(1), 3, FAILURE));
        backend.queue(letters.subList(1, 3), false);
        assertThat(store.queuedReplays(ORDERS, 9, 999))
                .extracting(InboxRow::seq)
                .containsExactly(2L);

        backend.queue(List.of(letters.get(0), letters.get(2)), false);
        assertThat(store.queuedReplays(ORDERS, 1, 1))
                .allMatch(
                        row -> row.state() == RowState.WAITING && row.attempts().equals(Attempts.NONE))
                .extracting(InboxRow::seq)
                .containsExactly(1L, 3L);
    }

    @Test
    void aReplayHasAllThatItSupersededHoweverFewWinnersAreAskedFor() {
        deadLetter(LongStream.rangeClosed(1, 12)
                .mapToObj(seq -> failed(waiting(seq), seq == 1 || seq == 12 ? seq : 11, FAILURE))
                .toArray(InboxRow[]::new));
        queueAll();

        assertThat(store.queuedReplays(ORDERS, 1, 99_999)).hasSize(1);
        assertThat(store.queuedReplays(ORDERS, 2, 99_999)).hasSize(11);
        assertThat(store.queuedReplays(ORDERS, 3, 99_999)).hasSize(12);
        assertThat(store.queuedReplays(ORDERS, 3, 10L * envelope(1).size())).hasSize(1);
    }

    @Test
    void supersededDeadLettersWithoutAWinnerHoldUpNoOtherReplay() {
        deadLetter(failed(waiting(1), 2, FAILURE), failed(waiting(3), 4, FAILURE), failed(5), failed(6));
        queueAll();

        assertThat(store.queuedReplays(ORDERS, 1, 999))
                .extracting(InboxRow::seq)
                .containsExactly(5L);
    }

    @Test
    void aReplayIncludesOvertakenOnesOnlyUntilItEnds() {
        List<DeadLetter> letters = deadLetter(failed(1), failed(2), failed(3));
        List<Long> ids = letters.stream().map(DeadLetter::id).toList();
        backend.queue(letters, true);
        InboxRow again = failed(store.queuedReplays(ORDERS, 1, 1).get(0));

        settle(next().insert(again).take(ids.get(0)).skip(ids.get(1), false));
        assertThat(store.includingOvertaken(ids)).containsOnly(ids.get(0), ids.get(2));
        store.moveToDeadLetters(List.of(again), letter -> letter, false);
        settle(next().done(ids.get(2), false));

        assertThat(store.includingOvertaken(ids)).isEmpty();
        assertThat(store.queuedReplays(ORDERS, 9, 999)).isEmpty();
        assertThat(backend.deadLetters()).isEqualTo(letters.subList(0, 2));
    }
}
