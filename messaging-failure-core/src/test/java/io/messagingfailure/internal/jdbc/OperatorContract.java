package io.messagingfailure.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.DeadLetters;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.jdbc.operator.JdbcDeadLetters;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.FailedKey;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Store;
import io.messagingfailure.internal.runtime.HandlerRunner;
import io.messagingfailure.internal.runtime.HandlerRunners;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;

/** The base of the contract's operator side, in an application whose one handler reads "orders" in group "shop". */
abstract class OperatorContract extends StoreContract {

    static final HandlerInfo IMPORTER = new HandlerInfo("importer", "shop", List.of("orders"), null, false);

    DeadLetters letters;

    @BeforeEach
    void openOperatorSide() {
        letters = lettersOf(storage, IMPORTER);
    }

    static DeadLetters lettersOf(JdbcStorage storage, HandlerInfo... handlers) {
        return new JdbcDeadLetters(storage::tables, application(handlers), "shop-app", List.of(), CLOCK);
    }

    DeadLetters lettersSeeing(List<String> visibleGroups, HandlerInfo... handlers) {
        return new JdbcDeadLetters(storage::tables, application(handlers), "shop-app", visibleGroups, CLOCK);
    }

    static HandlerRunners application(HandlerInfo... handlers) {
        List<HandlerRunner> runners = Stream.of(handlers)
                .map(info ->
                        new HandlerRunner(info, 1, 1, null, () -> Control.INITIAL, (before, after) -> {}, () -> {}))
                .toList();
        return () -> runners;
    }

    static InboxRow failedAgo(long seq, Duration age, String rootCause) {
        return failed(waiting(seq), seq, new Failure(NOW.minus(age), "a.Wrapper", SECRET, rootCause, "a.B.c", SECRET));
    }

    /** Makes dead letters in any group and partition, none of them overtaken, and returns their ids. */
    List<Long> bury(String group, boolean holdKeys, InboxRow... rows) {
        Partition partition = Partition.of(rows[0].envelope());
        Position position = claim(storage.positions(group), partition, "me");
        Store ofGroup = storeOf(storage, group);
        Map<Long, FailedKey> keys = new HashMap<>();
        Stream.of(rows)
                .filter(row -> row.seq() == row.winnerSeq() && row.envelope().key() != null)
                .forEach(row -> keys.merge(
                        row.entry().keyHash(),
                        new FailedKey(partition, row.entry().keyHash(), row.seq(), row.seq()),
                        (first, last) -> new FailedKey(partition, first.keyHash(), first.firstSeq(), last.lastSeq())));
        ofGroup.settle(new Changes(successor(position, "me"))
                .insert(rows)
                .replaceKeys(List.copyOf(keys.values()))
                .build());
        return ofGroup.moveToDeadLetters(List.of(rows), letter -> letter, holdKeys).stream()
                .map(DeadLetter::id)
                .toList();
    }

    List<Long> bury(InboxRow... rows) {
        return bury("shop", false, rows);
    }

    List<InboxRow> queued() {
        return store.queuedReplays(ORDERS, 10_000, Long.MAX_VALUE);
    }

    List<Long> remaining() {
        return outside.queryForList("select seq from messaging_dead_letter order by seq", Long.class);
    }

    void failAgain(InboxRow replay, String message) {
        InboxRow again = failed(replay, replay.seq(), failure(message));
        settle(next().insert(again).take(replay.deadLetterId()));
        store.moveToDeadLetters(List.of(again), letter -> letter, false);
    }

    static void assertRefused(OperationException.Reason reason, String words, ThrowingCallable call) {
        assertThatThrownBy(call)
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        OperationException.class, e -> assertThat(e.reason()).isEqualTo(reason));
    }
}
