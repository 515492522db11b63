package io.messagingfailure.internal.intake;

import io.messagingfailure.internal.batch.Batch;
import io.messagingfailure.internal.batch.Message;
import io.messagingfailure.internal.port.LaneSettings;

/**
 * Slows the growth of a parallel lane's inbox while all that the lane reads must wait behind earlier messages. It still
 * gets past the backlog of a slow key, but does not move a topic of few keys into the inbox in a moment.
 */
final class ReadAhead {

    private static final int FREE_BATCHES = 4;
    private static final int ROWS_PER_MILLISECOND = 2;

    private final LaneSettings settings;
    private final InboxIndex inbox;

    /** When a record from Kafka could last run at once, and how many rows the inbox had then. */
    private long since;

    private int rowsThen;

    ReadAhead(LaneSettings settings, InboxIndex inbox) {
        this.settings = settings;
        this.inbox = inbox;
    }

    /** When the lane may read from Kafka again, unless rows leave the inbox first. */
    long notBefore() {
        long excess = inbox.pending() - rowsThen - (long) FREE_BATCHES * settings.batchSize();
        return excess <= 0 ? 0 : since + excess / ROWS_PER_MILLISECOND;
    }

    void read(Batch batch, long now) {
        if (settings.parallelism() > 1 && batch.open().stream().anyMatch(Message::isUndecided)) {
            since = now;
            rowsThen = inbox.pending();
        }
    }
}
