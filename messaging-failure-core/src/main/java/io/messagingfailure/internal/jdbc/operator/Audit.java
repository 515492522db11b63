package io.messagingfailure.internal.jdbc.operator;

import io.messagingfailure.deadletter.AuditEntry;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.deadletter.Page;
import io.messagingfailure.deadletter.ReplayProgress;
import io.messagingfailure.internal.jdbc.Tables;
import java.time.Instant;
import java.util.List;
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

    void addAffected(long actionId, long count) {
        tables.update("update {audit} set affected = affected + ? where id = ?", count, actionId);
    }

    void addCancelled(long actionId, long count) {
        tables.update("update {audit} set cancelled = cancelled + ? where id = ?", count, actionId);
    }

    Page<AuditEntry> page(Scope scope, @Nullable String after, int size) {
        if (after != null && !after.matches("\\d{1,18}")) {
            throw Access.badCursor();
        }
        Condition visible = scope.auditRows();
        List<AuditEntry> entries = tables.query(
                "select id, at, actor, action, target, affected from {audit} where id < %s and %s order by id desc limit %s"
                        .formatted(after == null ? Long.MAX_VALUE : Long.parseLong(after), visible.sql(), size + 1),
                row -> new AuditEntry(
                        row.getLong("id"),
                        Instant.ofEpochMilli(row.getLong("at")),
                        row.getString("actor"),
                        AuditEntry.Action.valueOf(row.getString("action")),
                        row.getString("target"),
                        row.getLong("affected")),
                visible.arguments());
        return entries.size() <= size
                ? new Page<>(entries, null)
                : new Page<>(
                        entries.subList(0, size),
                        Long.toString(entries.get(size - 1).id()));
    }

    /** One statement reads all the parts, so that they add up. What is nowhere any more has succeeded. */
    ReplayProgress progress(Scope scope, long actionId) {
        Condition visible = scope.auditRows();
        List<ReplayProgress> found = tables.query(
                """
                select affected, failed_again, cancelled, overtaken,
                    (select count(*) from {replay} where state = 'QUEUED' and action_id = a.id) as queued,
                    (select count(*) from {replay} where state = 'TAKEN' and action_id = a.id) as taken
                from {audit} a where a.id = %s and a.action in ('REPLAY', 'EDIT') and %s
                """.formatted(actionId, visible.sql()),
                row -> {
                    long total = row.getLong("affected");
                    long queued = row.getLong("queued");
                    long taken = row.getLong("taken");
                    long failed = row.getLong("failed_again");
                    long cancelled = row.getLong("cancelled");
                    long overtaken = row.getLong("overtaken");
                    long succeeded = total - queued - taken - failed - cancelled - overtaken;
                    return new ReplayProgress(actionId, total, queued, taken, succeeded, failed, cancelled, overtaken);
                },
                visible.arguments());
        return found.stream()
                .findFirst()
                .orElseThrow(() -> OperationException.notFound("There is no replay with the id " + actionId + "."));
    }
}
