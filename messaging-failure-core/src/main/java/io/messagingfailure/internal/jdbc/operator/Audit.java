package io.messagingfailure.internal.jdbc.operator;

import io.messagingfailure.deadletter.AuditEntry;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.internal.jdbc.Tables;
import org.jspecify.annotations.Nullable;

/** The record of operators' actions, which also keeps the score of each replay. Writes need a transaction. */
record Audit(Tables tables) {

    private static final int MAX_ACTOR_LENGTH = 255;

    static void requireActor(String actor) {
        if (actor.isBlank() || actor.length() > MAX_ACTOR_LENGTH || actor.contains("\0")) {
            throw OperationException.invalid("The actor must be a name of 1 to " + MAX_ACTOR_LENGTH + " characters.");
        }
    }

    /** Returns the id of the action. */
    long record(AuditEntry.Action action, @Nullable String group, String target, String actor, long now) {
        return tables.insert("""
                insert into {audit} (at, actor, action, group_id, target, affected, failed_again, cancelled)
                values (?, ?, ?, ?, ?, 0, 0, 0)
                """, now, actor, action.name(), group, target);
    }

    /** Adds what a request has said about its action, and that about {@code pending} dead letters are still to come. */
    void begin(long actionId, Selection selection, @Nullable String requestId, long pending, long now) {
        tables.update(
                "update {audit} set request_id = ?, per_second = ?, may_stop = ?, pending = ?, active_at = ? where id = ?",
                requestId,
                selection.perSecond(),
                !selection.keepsGoing(),
                pending,
                now,
                actionId);
    }

    /** Counts a chunk of a bulk action. */
    void advance(long actionId, long count, long pending, long now) {
        tables.update(
                "update {audit} set affected = affected + ?, pending = ?, active_at = ? where id = ?",
                count,
                pending,
                now,
                actionId);
    }

    /** What is pending will never be done. */
    void abandon(long actionId) {
        tables.update("update {audit} set active_at = 0 where id = ?", actionId);
    }

    /** What is pending of a replay that has been stopped counts as cancelled. */
    void cancelPending(long actionId) {
        tables.update(
                "update {audit} set affected = affected + pending, cancelled = cancelled + pending, pending = 0 where id = ?",
                actionId);
    }

    boolean isStopped(long actionId) {
        return !tables.queryLongs("select id from {audit} where id = ? and stopped is not null", actionId)
                .isEmpty();
    }

    void addAffected(long actionId, long count) {
        tables.update("update {audit} set affected = affected + ? where id = ?", count, actionId);
    }

    void addCancelled(long actionId, long count) {
        tables.update("update {audit} set cancelled = cancelled + ? where id = ?", count, actionId);
    }
}
