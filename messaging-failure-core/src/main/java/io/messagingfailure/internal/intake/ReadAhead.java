package io.messagingfailure.internal.intake;

/**
 * Slows the growth of a parallel lane's inbox while all that the lane reads must wait behind earlier messages. It still
 * gets past the backlog of a slow key, but does not move a topic of few keys into the inbox in a moment.
 */
final class ReadAhead {

    private static final int FREE_BATCHES = 4;
    private static final int ROWS_PER_MILLISECOND = 2;

    private final long freeRows;

    /** When a record from Kafka could last run at once, and how many rows the inbox had then. */
    private long since;

    private int rowsThen;

    ReadAhead(int batchSize) {
        this.freeRows = (long) FREE_BATCHES * batchSize;
    }

    /** When a lane with so many inbox rows may read from Kafka again, unless rows leave the inbox first. */
    long notBefore(int rows, long now) {
        // A clock that has been set back must not hold the reading up.
        since = Math.min(since, now);
        long excess = rows - rowsThen - freeRows;
        return excess <= 0 ? 0 : since + excess / ROWS_PER_MILLISECOND;
    }

    /** The lane has read a record that can run at once. */
    void foundWork(int rows, long now) {
        since = now;
        rowsThen = rows;
    }
}
