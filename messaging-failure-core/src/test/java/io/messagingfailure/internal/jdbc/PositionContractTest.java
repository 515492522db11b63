package io.messagingfailure.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.GuardState;
import io.messagingfailure.internal.port.LogHistory;
import io.messagingfailure.internal.port.LogId;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.port.Transaction;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PositionContractTest extends PortContract {

    @Test
    void aRowIsCreatedOnceAndKeepsItsToken() {
        Partition partition = new Partition("orders", 1);
        assertThat(positions.read(partition)).isNull();
        Positions.Row first =
                new Positions.Row(Position.initial(partition, 5), "first", LogHistory.of(new LogId(null, "topic-id")));
        assertThat(positions.createIfAbsent(first)).isEqualTo(first);
        assertThat(positions.createIfAbsent(firstRow(partition))).isEqualTo(first);

        Position claimed = new Position(
                partition, "me", 1, 2, 3, new GuardState(4, 5, 6, true, new GuardState.Allowance(-8, 9, 10, false)), 7);
        LogHistory logs = first.logs()
                .claimedOn(new LogId("a/b c\n", null), 4)
                .claimedOn(new LogId("b", "new-id"), 5)
                .claimedOn(new LogId("c", "newer-id"), 6)
                .asVanished();
        assertThat(positions.claim(claimed, logs)).isTrue();
        assertThat(positions.claim(claimed, LogHistory.UNKNOWN)).isFalse();
        assertThat(positions.read(partition)).isEqualTo(new Positions.Row(claimed, "first", logs));

        Position settled = new Position(
                partition,
                "me",
                2,
                12,
                13,
                new GuardState(14, 15, 16, false, new GuardState.Allowance(18, 19, 20, true)),
                17);
        settle(new Changes(settled));
        positions.doubt(partition, logs.current());
        assertThat(positions.read(partition))
                .isEqualTo(new Positions.Row(
                        settled, "first", new LogHistory(logs.current(), logs.former(), logs.current(), true)));
    }

    @Test
    void rowsThatAreCreatedTogetherAllAppearOrNoneDoes() {

        List<Positions.Row> rows = IntStream.range(0, 3)
                .mapToObj(i -> firstRow(new Partition("other", i)))
                .toList();

        positions.createTogether(rows.subList(1, 3));
        positions.createTogether(rows);

        assertThat(positions.readAll()).containsExactlyInAnyOrder(positions.read(ORDERS), rows.get(1), rows.get(2));
    }

    @Test
    void aDoubtDisturbsNoOwnerAndEndsWithTheNextClaim() {
        Partition partition = new Partition("orders", 1);
        Positions.Row row = positions.createIfAbsent(firstRow(partition));
        LogId log = new LogId("cluster", "topic");

        positions.doubt(partition, log);

        Positions.Row doubting = positions.read(partition);
        assertThat(doubting.logs().doubted()).isEqualTo(log);
        assertThat(doubting.position()).isEqualTo(row.position());
        positions.claim(row.position().takenBy("me", 0, 0), doubting.logs().claimedOn(log, 0));
        assertThat(positions.read(partition).logs()).isEqualTo(LogHistory.of(log));
    }

    @Test
    void onlyTheOwnerReleasesAndThatFencesIt() {
        Position mine = stored();
        positions.release(successor(mine, "ME"));
        assertThat(stored()).isEqualTo(mine);

        positions.release(mine);

        assertThat(stored().owner()).isNull();
        assertThat(stored().version()).isEqualTo(mine.version());
        assertThat(store.settle(new Changes(successor(mine, "me")).build())).isEqualTo(Commit.FENCED);
    }

    @Test
    void oneLostPartitionFencesTheWholeBatch() {
        Position mine = stored();
        Position second = claim(positions, new Partition("orders", 1), "me");
        Positions rival = backend.rival();
        Changes changes = new Changes(successor(mine, "me"), successor(second, "me")).insert(waiting(1));

        Transaction transaction = store.begin();
        backend.apply(1);
        claim(rival, second.partition(), "rival");

        assertThat(transaction.commit(changes.build())).isEqualTo(Commit.FENCED);
        assertThat(stored()).isEqualTo(mine);
        assertThat(backend.applied()).isEmpty();
        assertThat(scan()).isEmpty();
    }

    @Test
    void aStaleOwnerIsFencedEvenIfItsRowsCollide() {
        Settlement settlement = next().insert(waiting(1)).build();
        assertThat(store.settle(settlement)).isEqualTo(Commit.DONE);
        assertThat(store.settle(settlement)).isEqualTo(Commit.FENCED);
    }

    @Test
    void aPartitionWithNoRowFencesAndGetsNone() {
        Position missing = successor(Position.initial(new Partition("orders", 1), 0), "me");

        assertThat(positions.claim(missing, LogHistory.UNKNOWN)).isFalse();
        assertThat(store.settle(new Changes(missing).build())).isEqualTo(Commit.FENCED);
        positions.doubt(missing.partition(), new LogId("cluster", "topic"));
        positions.release(missing);

        assertThat(positions.read(missing.partition())).isNull();
        assertThat(store.settle(new Changes(successor(stored(), null)).build())).isEqualTo(Commit.FENCED);
        long revision = backend.revision();
        positions.callOwners();
        assertThat(backend.revision()).isGreaterThan(revision);
    }

    @Test
    void theHandlersWritesCommitWithThePositionOrNotAtAll() {
        Settlement settlement = next().build();
        Transaction rolledBack = store.begin();
        backend.apply(1);
        assertThat(rolledBack.rollback()).isTrue();

        Transaction aborted = store.begin();
        backend.apply(2);
        aborted.abort();
        assertThatThrownBy(() -> aborted.commit(settlement)).isInstanceOf(StoreException.class);

        Transaction transaction = store.begin();
        backend.apply(3);
        rolledBack.abort();
        assertThat(rolledBack.rollback()).isTrue();
        assertThat(transaction.commit(settlement)).isEqualTo(Commit.DONE);

        assertThat(backend.applied()).containsExactly(3);
        assertThat(stored().version()).isEqualTo(2);
        assertThat(store.isReachable()).isTrue();
    }
}
