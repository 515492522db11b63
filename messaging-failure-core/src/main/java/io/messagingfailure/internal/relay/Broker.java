package io.messagingfailure.internal.relay;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Kafka, as the relay sees it. */
public interface Broker {

    /**
     * What became of some rows. One that is not confirmed may have been published all the same.
     *
     * @param error null if nothing failed through the fault of this topic or these rows
     * @param refused whether the error is the fault of one of the records, and not of the topic or the cluster
     */
    record Receipt(List<OutboxRow> confirmed, @Nullable SendError error, boolean refused) {}

    /**
     * Begins to publish rows of one topic, and returns at once. No row is published before an earlier one of its key,
     * whatever fails. The result always completes, and never with an exception.
     */
    CompletableFuture<Receipt> publish(List<OutboxRow> rows);
}
