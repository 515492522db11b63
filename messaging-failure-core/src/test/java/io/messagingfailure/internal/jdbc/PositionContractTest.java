package io.messagingfailure.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.internal.port.Commit;
import io.messagingfailure.internal.port.GuardState;
import io.messagingfailure.internal.port.LogHistory;
import io.messagingfailure.internal.port.LogId;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.Settlement;
import io.messagingfailure.internal.port.Transaction;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PositionContractTest extends StoreContract {

    @Test
    void aRowIsCreatedOnceAndKeepsItsToken() {
        Partition partition = new Partition("orders", 1);
        assertThat(positions.read(partition)).isNull();
        Positions.Row first =
                new Positions.Row(Position.initial(partition, 5), "first", LogHistory.of(new LogId(null, "topic-id")));
        assertThat(positions.createIfAbsent(first)).isEqualTo(first);
        assertThat(positions.createIfAbsent(firstRow(partition))).isEqualTo(first);

        Position claimed = new Position(partition, "me", 1, 2, 3, new GuardState(4, 5, 6), 7);
        LogHistory logs = first.logs()
                .claimedOn(new LogId("a/b c\n", null), 4)
                .claimedOn(new LogId("b", "new-id"), 5)
                .claimedOn(new LogId("c", "newer-id"), 6)
                .asVanished();
        assertThat(positions.claim(claimed, logs)).isTrue();
        assertThat(positions.claim(claimed, LogHistory.UNKNOWN)).isFalse();
        assertThat(positions.read(partition)).isEqualTo(new Positions.Row(claimed, "first", logs));

        Position settled = new Position(partition, "me", 2, 12, 13, new GuardState(14, 15, 16), 17);
        settle(new Changes(settled));
        assertThat(positions.read(partition).position()).isEqualTo(settled);
    }

    @Test
    void rowsThatAreCreatedTogetherAllAppearOrNoneDoes() {
        Positions other = otherInstance().positions("other");
        List<Positions.Row> rows = IntStream.range(0, 3)
                .mapToObj(i -> firstRow(new Partition("orders", i)))
                .toList();

        other.createTogether(rows.subList(1, 3));
        other.createTogether(rows);

        assertThat(other.readAll()).containsExactlyInAnyOrderElementsOf(rows.subList(1, 3));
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
    void instancesThatCreateARowTogetherAgreeOnIt() throws Exception {
        Positions shared = otherInstance().positions("shop");
        Position initial = Position.initial(new Partition("orders", 1), 0);
        List<Callable<String>> creators = IntStream.range(0, 6)
                .<Callable<String>>mapToObj(
                        i -> () -> shared.createIfAbsent(new Positions.Row(initial, "t" + i, LogHistory.UNKNOWN))
                                .token())
                .toList();

        for (Future<String> token : threads.invokeAll(creators)) {
            assertThat(token.get()).isEqualTo(shared.read(initial.partition()).token());
        }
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
        Positions rival = otherInstance().positions("shop");
        Changes changes = new Changes(successor(mine, "me"), successor(second, "me")).insert(waiting(1));

        Transaction transaction = store.begin();
        apply(1);
        claim(rival, second.partition(), "rival");

        assertThat(transaction.commit(changes.build())).isEqualTo(Commit.FENCED);
        assertThat(stored()).isEqualTo(mine);
        assertThat(count("applied") + count("messaging_inbox")).isZero();
    }

    @Test
    void aStaleOwnerIsFencedEvenIfItsRowsCollide() {
        Settlement settlement = next().insert(waiting(1)).build();
        assertThat(store.settle(settlement)).isEqualTo(Commit.DONE);
        assertThat(store.settle(settlement)).isEqualTo(Commit.FENCED);
    }

    @Test
    void aClaimGivesUpOnALockedRowAndLeavesTheSessionAsItWas() throws Exception {
        String settings = switch (kind) {
            case H2 -> "select lock_timeout()";
            case POSTGRESQL ->
                "select current_setting('lock_timeout') || current_setting('idle_in_transaction_session_timeout')";
            case MARIADB, MYSQL_DRIVER ->
                "select concat(@@innodb_lock_wait_timeout"
                        + (kind.isMariaDbServer() ? ", @@idle_transaction_timeout)" : ")");
        };
        String untouched = outside.queryForObject(settings, String.class);
        Position claimed = successor(stored(), "next");

        try (var holder = database.dataSource().getConnection();
                var statement = holder.createStatement()) {
            holder.setAutoCommit(false);
            statement.executeUpdate("update messaging_position set crashes = 1");
            assertThat(positions.claim(claimed, LogHistory.UNKNOWN)).isFalse();
            holder.rollback();
        }
        settle(next());
        store.begin().rollback();

        assertThat(handlerSql.queryForObject(settings, String.class)).isEqualTo(untouched);
    }
}
