package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.Settlement;
import java.util.function.LongSupplier;

/**
 * Writes a whole settlement in the thread's transaction.
 *
 * @param idExpiry until when a message id that is stored now is kept
 */
record SettlementWriter(
        Database database,
        FenceWriter fence,
        InboxTable inbox,
        DeadLetterTable deadLetters,
        FailedKeyTable failedKeys,
        MessageIdTable messageIds,
        LongSupplier idExpiry) {

    /** Returns false if it is fenced. */
    boolean write(Settlement settlement) {
        return fence.write(settlement)
                && (settlement.isPlain()
                        || (deadLetters.take(settlement.replaysTaken())
                                && deadLetters.finish(settlement.replaysDone())
                                && deadLetters.skip(settlement.replaysSkipped())
                                && writeRest(settlement, database.bulk())));
    }

    /** Writes what is neither the fence's nor of replays. Returns false if it finds one of the message ids there. */
    boolean writeRest(Settlement settlement, Bulk bulk) {
        inbox.update(bulk, settlement.updated());
        failedKeys.apply(bulk, settlement.failedKeys());
        return messageIds.remember(bulk, settlement.messageIds(), idExpiry.getAsLong());
    }
}
