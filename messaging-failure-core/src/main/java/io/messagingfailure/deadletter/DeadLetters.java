package io.messagingfailure.deadletter;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds, replays, edits and discards the dead letters of this application's consumer groups, and of those in
 * {@code messaging.visible-groups}. The bean is safe for many threads, and its writes commit in transactions of their own.
 *
 * <p>An application that shares a consumer group sees the topics that it reads or was the last to read, and the whole
 * group's audit trail. An action that spans groups is listed under one of them, or only where all groups are visible.
 * Another application's handler counts as a reader, so that its dead letters are no orphans, until 30 seconds after that
 * application stops.
 *
 * <p>A dead letter exists until its replay succeeds, so counts and lists include those being replayed. Every method
 * may throw {@link OperationException}. An {@code actor} says who acts, in 1 to 255 characters, for {@link #audit}.
 */
public interface DeadLetters {

    /** The most entries in a page, ids in a {@link Selection} or buckets in a timeline. */
    int MAX_SIZE = 1_000;

    /** Counts the dead letters that match. */
    DeadLetterCounts count(DeadLetterFilter filter);

    /** Groups the dead letters that match by root cause and top application frame, the largest group first. */
    List<FailureGroup> groups(DeadLetterFilter filter);

    /**
     * Counts the dead letters that match by the time of their last failure, in buckets of one round width. They cover
     * the filter's times, or else the first to the last failure, oldest first and empty ones included.
     *
     * @param maxBuckets from 2 to {@value #MAX_SIZE}
     * @return no buckets if nothing matches
     */
    List<FailureBucket> timeline(DeadLetterFilter filter, int maxBuckets);

    /**
     * Lists the dead letters that match, the latest failure first.
     *
     * @param after the {@link Page#next()} of the page before, or null for the first page
     * @param size from 1 to {@value #MAX_SIZE}
     */
    Page<DeadLetterSummary> list(DeadLetterFilter filter, @Nullable String after, int size);

    /** Reads one dead letter with its record, its failure and its history. */
    DeadLetterDetail show(long id);

    /**
     * What happened to a dead letter before its last failure or since, oldest first. Earlier failures, edits and a
     * discard stay after the dead letter has gone, until retention removes them. An id with neither a dead letter nor
     * history is not found.
     */
    List<HistoryEntry> history(long id);

    /**
     * Queues dead letters for their handlers, and returns without waiting for those to run. It queues each partition's
     * in their original order. It passes over orphans, those already being replayed, and overtaken ones unless the
     * selection {@linkplain Selection#includeOvertaken() includes them} or the handler has {@code replay-overtaken}. A
     * replay that succeeds deletes the dead letter; one that fails for good returns as the same dead letter. The
     * replay stops by itself once it has tried 50 and most of those that it has tried failed, unless the selection
     * says to {@linkplain Selection#keepGoing() keep going}. The rest stay as they were.
     */
    ActionResult replay(Selection selection, String actor);

    /**
     * Replaces the value of a dead letter and queues it. Its history keeps the value that it had. It is a conflict if
     * the dead letter is being replayed, is an orphan, or was superseded by coalescing. An overtaken one is passed over
     * as by {@link #replay}, and keeps its value.
     *
     * @param one a selection of exactly one id
     * @param value the new value; null is a tombstone
     */
    ActionResult editAndReplay(Selection one, byte @Nullable [] value, String actor);

    /** The same as {@link #editAndReplay(Selection, byte[], String)} with {@link Selection#of(long)}. */
    default ActionResult editAndReplay(long id, byte @Nullable [] value, String actor) {
        return editAndReplay(Selection.of(id), value, actor);
    }

    /** How far the replay with this {@link ActionResult#actionId()} has come. */
    ReplayProgress progress(long actionId);

    /**
     * Stops a replay, on every instance. What it has not tried stays as it was, what is retrying counts as failed again,
     * and a call in progress ends as usual. It does not wait for that, so ask for the {@link #progress}. It is a conflict if the replay has finished.
     */
    void cancel(long actionId, String actor);

    /**
     * Deletes dead letters for good and releases the keys that they hold. It takes queued ones too, which cancels
     * their replay, but passes over those that are {@link ReplayState#RETRYING}, unless they are orphans.
     */
    ActionResult discard(Selection selection, String actor);

    /**
     * Lists what operators did to dead letters and to handlers, the latest first.
     *
     * @param after the {@link Page#next()} of the page before, or null for the first page
     * @param size from 1 to {@value #MAX_SIZE}
     */
    Page<AuditEntry> audit(@Nullable String after, int size);
}
