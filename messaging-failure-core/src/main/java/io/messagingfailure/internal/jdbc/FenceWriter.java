package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.Fence;
import io.messagingfailure.internal.port.Settlement;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes the part of a settlement that every batch has: it checks the {@link Fence}, writes the positions, and deletes
 * and inserts inbox rows. It works in the thread's transaction, which must be rolled back after a miss.
 */
sealed interface FenceWriter permits PostgresFence, MariaDbFence, StepwiseFence {

    /** The word in the error that a statement raises on a miss, to keep the commit behind it from running. */
    String MISS = "messaging-failure: fenced";

    /** Returns false on a miss. */
    boolean write(Settlement settlement);

    /** Whether {@link #writeAndCommit} takes this settlement. */
    default boolean canCommit(Settlement settlement) {
        return false;
    }

    /**
     * Checks that the transaction is intact, writes and commits, all in one round trip. Returns false on a miss. An
     * exception may be of any of these steps.
     *
     * @param rest writes what a settlement has that is not plain, with no need for counts
     */
    default boolean writeAndCommit(Settlement settlement, Consumer<Bulk> rest) {
        throw new UnsupportedOperationException();
    }

    /** Runs statements that raise an error on a miss, and returns false for that error. */
    static boolean passes(Sql sql, String statements, List<@Nullable Object> arguments) {
        try {
            sql.executePrepared(statements, arguments.toArray());
            return true;
        } catch (RuntimeException e) {
            if (SqlErrors.isFenced(e)) {
                return false;
            }
            throw e;
        }
    }
}
