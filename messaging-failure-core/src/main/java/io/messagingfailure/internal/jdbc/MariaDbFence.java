package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.Fence;
import io.messagingfailure.internal.port.Position;
import io.messagingfailure.internal.port.Settlement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** MariaDB runs a block of statements in one round trip, whatever the driver and its settings. */
final class MariaDbFence implements FenceWriter {

    /** Beyond this the round trips that a block saves no longer count. */
    private static final int MAX_DELETED = 100;

    private static final String MISSED = " then signal sqlstate '45000' set message_text = '" + MISS + "'; end if; ";

    /** The variable is declared for the shared fence. */
    private static final String BEGIN = "begin not atomic declare owned integer; " + MySqlDialect.RELEASE_MARK + "; ";

    private static final String END = "commit; " + MySqlDialect.END_CALL + "; end";

    private final Sql sql;
    private final StepwiseFence stepwise;
    private final String advance;
    private final String share;
    private final String delete;
    private final String deleteWaiting;

    /** @param lockingRead what precedes a read that must find the latest version of a row */
    MariaDbFence(StepwiseFence stepwise, String lockingRead) {
        this.sql = stepwise.sql();
        this.stepwise = stepwise;
        this.advance = sql.expand(PositionTable.ADVANCE) + "; if row_count() <> 1" + MISSED;
        this.share = lockingRead + "select count(*) into owned " + sql.expand(StepwiseFence.OWNED)
                + " lock in share mode; if owned <> 1" + MISSED;
        String row = sql.expand("delete from {inbox} where partition_id = ? and seq = ?");
        this.delete = row + "; ";
        this.deleteWaiting = row + " and state = 'WAITING'; if row_count() <> 1" + MISSED;
    }

    @Override
    public boolean write(Settlement settlement) {
        sql.execute("set session idle_transaction_timeout = " + Dialect.SHORT_IDLE.toSeconds());
        return stepwise.write(settlement);
    }

    @Override
    public boolean canCommit(Settlement settlement) {
        return settlement.isPlain()
                && settlement.inserted().isEmpty()
                && settlement.fence().gone().isEmpty()
                && settlement.deleted().size() <= MAX_DELETED;
    }

    @Override
    public boolean writeAndCommit(Settlement settlement, Consumer<Bulk> rest) {
        boolean shared = settlement.fence().mode() == Fence.Mode.SHARE;
        StringBuilder block = new StringBuilder(BEGIN);
        List<@Nullable Object> arguments = new ArrayList<>();
        for (Position position : settlement.positions()) {
            block.append(shared ? share : advance);
            arguments.addAll(
                    shared
                            ? Arrays.asList(stepwise.owned(position))
                            : PositionTable.advanceArguments(stepwise.partitionIds(), position));
        }
        InboxTable.seqsByPartition(settlement.deleted()).forEach((partition, seqs) -> {
            for (long seq : seqs) {
                block.append(shared ? deleteWaiting : delete);
                Collections.addAll(arguments, stepwise.partitionIds().of(partition), seq);
            }
        });
        try {
            return FenceWriter.passes(sql, block.append(END).toString(), arguments);
        } catch (RuntimeException e) {
            throw MySqlDialect.isMarkGone(e) ? BoundTransaction.endedEarly() : e;
        }
    }
}
