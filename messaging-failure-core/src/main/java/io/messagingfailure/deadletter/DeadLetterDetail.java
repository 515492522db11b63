package io.messagingfailure.deadletter;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of a dead letter.
 *
 * @param envelope the record, with the value of its last edit if it has had one
 * @param original the record with the value from before the first edit in its history, or null if there is no edit
 * @param failure the last failure
 * @param holdsKey whether later messages of its key wait for it
 * @param history as {@link DeadLetters#history} gives it
 */
public record DeadLetterDetail(
        DeadLetterSummary summary,
        Envelope envelope,
        @Nullable Envelope original,
        Failure failure,
        boolean holdsKey,
        List<HistoryEntry> history) {}
