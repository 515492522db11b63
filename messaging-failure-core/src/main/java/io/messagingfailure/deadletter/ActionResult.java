package io.messagingfailure.deadletter;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a replay or a discard did, or in a dry run would do.
 *
 * @param actionId its id in the audit trail and for {@link DeadLetters#progress}; null for a dry run
 * @param count how many dead letters it queued or deleted
 * @param skipped those that it selected but cannot act on, whatever the limit
 * @param overtaken how many that it selected need {@link Selection#includeOvertaken()}, and are skipped without it
 * @param note what the operator should know of its effect, as a sentence or two
 * @param dryRunToken for {@link Selection#countedBy}; null unless this is the dry run of a replay or a discard
 */
public record ActionResult(
        @Nullable Long actionId,
        boolean dryRun,
        long count,
        List<Skipped> skipped,
        long overtaken,
        String note,
        @Nullable String dryRunToken) {

    /** Dead letters that were passed over for one reason, which is a sentence. */
    public record Skipped(long count, String reason) {}
}
