package io.messagingfailure.internal.lane;

import io.messagingfailure.internal.port.Decoded;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The step that turns records into items, and gives a verdict on those that it cannot. */
final class Decoding {

    private final LaneContext context;
    private final Judge judge;
    private final Inbox inbox;
    private final OutageGuard guard;
    private final Watchdog watchdog;
    private final BooleanSupplier stopping;

    Decoding(
            LaneContext context,
            Judge judge,
            Inbox inbox,
            OutageGuard guard,
            Watchdog watchdog,
            BooleanSupplier stopping) {
        this.stopping = stopping;
        this.context = context;
        this.judge = judge;
        this.inbox = inbox;
        this.guard = guard;
        this.watchdog = watchdog;
    }

    /**
     * Gives each message that may run an item that no call has touched. It stops early once enough have failed in a
     * row to suspend the handler, since a decoder that is down may take long over each.
     *
     * @throws Bypassed if a failure is bypassed
     */
    void decode(Batch batch, List<Message> messages) {
        List<Message> firstTime = new ArrayList<>();
        int joining = 0;
        watchdog.start();
        try {
            for (Message message : messages) {
                if (message.verdict != null || (message.item != null && !message.itemUsed) || inbox.blocks(message)) {
                    continue;
                }
                Decoded decoded = message.decodedAhead != null
                        ? message.decodedAhead
                        : context.handler().decode(message.envelope);
                message.decodedAhead = null;
                if (decoded instanceof Decoded.Item item) {
                    if (message.item == null && item.messageId() != null && !message.idIsNew) {
                        firstTime.add(message);
                        decodeIdsOfSuperseded(message);
                    }
                    message.item = item;
                    message.itemUsed = false;
                    joining = 0;
                } else if (decoded instanceof Decoded.Undecodable undecodable) {
                    if (stopping.getAsBoolean()) {
                        break;
                    }
                    message.verdict = judge.undecodable(message, withTimeout(undecodable));
                    if (guard.joins(message) && guard.suspendsAt(++joining)) {
                        break;
                    }
                } else if (decoded instanceof Decoded.Tombstone tombstone) {
                    message.verdict = judge.poison(tombstone.reason());
                } else {
                    message.verdict = Verdict.SKIPPED;
                }
            }
        } finally {
            watchdog.stop();
            Deduplication.lookUp(firstTime, context.store(), batch.seenIds);
        }
    }

    private void decodeIdsOfSuperseded(Message winner) {
        for (Message loser : winner.superseded) {
            if (context.handler().decode(loser.envelope) instanceof Decoded.Item item) {
                loser.item = item;
            }
        }
    }

    /** Each failure restarts the watchdog, so that the next record has its own time. */
    private Decoded.Undecodable withTimeout(Decoded.Undecodable failure) {
        boolean timedOut = watchdog.stop();
        watchdog.start();
        return timedOut ? new Decoded.Undecodable(watchdog.timeout(failure.cause()), true) : failure;
    }
}
