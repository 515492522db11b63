package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.Fence;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.port.Settlement;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** Finds out what became of a settlement whose commit threw. Each question has a transaction of its own. */
record CommitCheck(Database database, PositionTable positions, InboxTable inbox, SettlementWriter writer) {

    enum Finding {
        COMMITTED,
        ROLLED_BACK,
        /** Others have written since, so there is no telling. */
        MOVED_ON
    }

    /** Reads what the settlement writes, under a lock that waits for its transaction to end. */
    Finding find(Settlement settlement) {
        return database.withoutWaiting(() -> settlement.fence().mode() == Fence.Mode.SHARE
                ? byRows(settlement)
                : byVersions(settlement.positions()));
    }

    private Finding byRows(Settlement settlement) {
        List<RowState> left = inbox.lockStates(settlement.deleted());
        Position mine = settlement.positions().get(0);
        if (positions.stored(List.of(mine), false).stream()
                .noneMatch(
                        stored -> Objects.equals(stored.owner(), mine.owner()) && stored.version() >= mine.version())) {
            return Finding.MOVED_ON;
        }
        if (left.isEmpty()) {
            return Finding.COMMITTED;
        }
        return Collections.frequency(left, RowState.WAITING)
                        == InboxTable.seqs(settlement.deleted()).size()
                ? Finding.ROLLED_BACK
                : Finding.MOVED_ON;
    }

    private Finding byVersions(List<Position> written) {
        List<Position> stored = positions.stored(written, true);
        if (isBehind(stored, written, 0)) {
            return Finding.COMMITTED;
        }
        return isBehind(stored, written, 1) ? Finding.ROLLED_BACK : Finding.MOVED_ON;
    }

    private static boolean isBehind(List<Position> stored, List<Position> written, int versions) {
        return stored.size() == written.size()
                && IntStream.range(0, stored.size())
                        .allMatch(i -> Objects.equals(
                                        stored.get(i).owner(), written.get(i).owner())
                                && stored.get(i).version() == written.get(i).version() - versions);
    }

    /**
     * Writes a settlement alone, and rolls it back. Where the commit travelled with the store's statements, this
     * tells which of them failed: it throws if the store's did. It returns false if the settlement is fenced.
     */
    boolean rehearse(Settlement settlement) {
        BoundTransaction transaction = database.beginOwn(Dialect.BRIEF_LOCK_WAIT);
        try {
            return writer.write(settlement);
        } finally {
            transaction.rollback();
        }
    }
}
