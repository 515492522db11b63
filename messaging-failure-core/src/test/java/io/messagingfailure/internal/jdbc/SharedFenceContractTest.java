package io.messagingfailure.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.FailedKey;
import io.messagingfailure.internal.port.InboxEntry;
import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Transaction;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SharedFenceContractTest extends PortContract {

    private Commit call(int id, Changes changes) {
        Transaction transaction = store.begin();
        backend.apply(id);
        return transaction.commit(changes.build());
    }

    @Test
    void aSharedFenceEndsWaitingRowsOfItsOwnerAndLeavesThePosition() {
        settle(next().insert(waiting(1), waiting(2), waiting(3), waiting(4), waiting(5), waiting(7), failed(8)));
        Position before = stored();
        Changes early = ended(waiting(1));
        settle(next());
        Position later = stored();

        assertThat(call(1, early)).isEqualTo(Commit.DONE);
        assertThat(call(2, early)).isEqualTo(Commit.FENCED);
        assertThat(call(3, ended(waiting(2), waiting(1)))).isEqualTo(Commit.FENCED);
        assertThat(call(4, ended(waiting(2), waiting(8)))).isEqualTo(Commit.FENCED);
        assertThat(call(
                        5,
                        new Changes(successor(later, "me")).delete(waiting(2)).shared()))
                .isEqualTo(Commit.FENCED);
        assertThat(call(6, ended(waiting(2)).gone(LongStream.of(1, 3)))).isEqualTo(Commit.FENCED);
        assertThat(call(7, ended(waiting(2), waiting(3)).gone(LongStream.of(1))))
                .isEqualTo(Commit.DONE);
        settle(ended(waiting(7), waiting(4)));
        assertThat(stored()).isEqualTo(later);

        claim(backend.rival(), ORDERS, "ME");
        Changes stale = new Changes(before).delete(waiting(5)).shared();
        assertThat(call(8, stale)).isEqualTo(Commit.FENCED);
        assertThat(store.settle(stale.remember("a").build())).isEqualTo(Commit.FENCED);
        assertThat(backend.applied()).containsExactly(1, 7);
        assertThat(scan()).extracting(InboxEntry::seq).containsExactly(5L, 8L);
    }

    @Test
    void replaysKeysAndIdsComeWithASharedFence() {
        long letter = deadLetter(failed(1)).get(0).id();
        queueAll();
        InboxRow replay = store.queuedReplays(ORDERS, 1, 1).get(0);
        List<FailedKey> key = List.of(new FailedKey(ORDERS, 5, 1, 1));
        settle(next().insert(replay, waiting(2)).take(letter).insertKeys(key));

        assertThat(call(1, ended(replay).done(letter, true).deleteKeys(key).remember("a")))
                .isEqualTo(Commit.DONE);
        assertThat(call(2, ended(waiting(2)).remember("a"))).isEqualTo(Commit.FENCED);

        assertThat(backend.applied()).containsExactly(1);
        assertThat(backend.deadLetters()).isEmpty();
        assertThat(store.failedKeys(ORDERS, List.of(5L))).isEmpty();
        assertThat(scan()).extracting(InboxEntry::seq).containsExactly(2L);
    }

    @Test
    void aRowThatIsBackFencesTheLane() {
        settle(next().insert(waiting(2_999)));
        Position before = stored();

        Changes back = next().insert(waiting(5_000)).gone(LongStream.range(0, 3_000));
        assertThat(store.settle(back.build())).isEqualTo(Commit.FENCED);
        assertThat(stored()).isEqualTo(before);

        settle(next().insert(waiting(5_000)).gone(LongStream.range(0, 2_000).map(n -> 2 * n)));
        assertThat(scan()).hasSize(2);
    }
}
