package io.messagingfailure.internal.port;

import java.util.List;

/**
 * The changes that one transaction makes to the store. They are applied in the order of the components, so a row may
 * be both deleted and inserted. An empty list costs no statement, and only the lists of replays touch the table of
 * dead letters.
 *
 * @param deleted inbox rows to delete
 * @param inserted inbox rows to insert
 * @param updated inbox rows whose winner, state, due time, attempts and failure are to be replaced
 * @param replaysTaken queued dead letters that now have an inbox row; one that is no longer queued fences the
 *     settlement
 * @param replaysDone dead letters to delete, because their replay ended well
 * @param replaysSkipped replays that end untried because they are overtaken or withdrawn; their dead letters stay
 * @param messageIds ids to remember for deduplication; one that is there already fences the settlement
 * @param positions in partition order and never none; {@code fence} says what they must find, and if they are written
 */
public record Settlement(
        List<RowId> deleted,
        List<InboxRow> inserted,
        List<InboxRow> updated,
        List<Long> replaysTaken,
        List<ReplayDone> replaysDone,
        List<ReplayDone> replaysSkipped,
        FailedKey.Changes failedKeys,
        List<MessageId> messageIds,
        List<Position> positions,
        Fence fence) {

    /** Whether there is nothing to it but positions, and rows to delete and insert, as for most batches. */
    public boolean isPlain() {
        return updated.isEmpty() && !hasReplays() && failedKeys.isEmpty() && messageIds.isEmpty();
    }

    public boolean hasReplays() {
        return !(replaysTaken.isEmpty() && replaysDone.isEmpty() && replaysSkipped.isEmpty());
    }

    /**
     * A replay that has ended without failing.
     *
     * @param taken whether an earlier settlement took it; if not, it must still be queued, or the settlement is fenced
     */
    public record ReplayDone(long deadLetterId, boolean taken) {}
}
