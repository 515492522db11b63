package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.Fence;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Settlement;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A fence of single statements, each with its own round trip. */
record StepwiseFence(Sql sql, InboxTable inbox, PartitionIds partitionIds, SharedCheck sharedCheck)
        implements FenceWriter {

    /** Counts the position if it has the owner, and the version or a later one. */
    static final String OWNED = "from {position} where partition_id = ? and owner = ? and fence >= ?";

    /** How a database keeps a claim waiting for a settlement under a shared fence. */
    @FunctionalInterface
    interface SharedCheck {
        /**
         * Checks the owner and deletes the rows, in the order that the database needs.
         *
         * @param owned the arguments of {@link #OWNED}
         * @param deleteRows deletes the settlement's rows, and tells whether all were waiting
         */
        boolean passes(@Nullable Object[] owned, BooleanSupplier deleteRows);
    }

    @Override
    public boolean write(Settlement settlement) {
        boolean passed = settlement.fence().mode() == Fence.Mode.SHARE
                ? sharedCheck.passes(
                        owned(settlement.positions().get(0)), () -> inbox.deleteWaiting(settlement.deleted()))
                : settlement.positions().stream().allMatch(this::advance);
        if (!passed || inbox.hasAny(settlement.fence().gone())) {
            return false;
        }
        if (settlement.fence().mode() == Fence.Mode.ADVANCE) {
            inbox.delete(settlement.deleted());
            inbox.insert(settlement.inserted());
        }
        return true;
    }

    @Nullable
    Object[] owned(Position position) {
        return new @Nullable Object[] {partitionIds.of(position.partition()), position.owner(), position.version()};
    }

    private boolean advance(Position position) {
        return sql.update(
                        PositionTable.ADVANCE,
                        PositionTable.advanceArguments(partitionIds, position).toArray())
                == 1;
    }
}
