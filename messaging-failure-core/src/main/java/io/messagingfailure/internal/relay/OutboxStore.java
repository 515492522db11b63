package io.messagingfailure.internal.relay;

import io.messagingfailure.internal.port.StoreException;
import java.time.Duration;
import java.util.List;

/** The rows and leases of one application's outbox, which its instances share. Every method may throw {@link StoreException}. */
public interface OutboxStore {

    /** Takes or renews the lease on a topic, unless another holder's is still running. */
    boolean lease(String topic, String holder, Duration time);

    void release(String topic, String holder);

    /**
     * Reads the topic's first rows in id order, up to either limit but at least one. It leaves out the keys that have a
     * refused row. If it returns a row, it returns each earlier one of its key that had committed before.
     */
    List<OutboxRow> read(String topic, int maxRows, long maxBytes);

    /** Deletes those of the rows that are still there, and no other that has one of their ids. */
    void remove(String topic, List<OutboxRow> rows);

    /** Sets the row aside until an operator decides, if it is still there. */
    void refuse(OutboxRow row, SendError error);

    void noteError(String topic, SendError error);

    /** The topics that have rows. */
    List<TopicBacklog> count();

    /** The names of other outboxes in these tables that have rows, and for which no relay has worked for this long. */
    List<String> abandoned(Duration time);
}
