package io.messagingfailure.internal.jdbc.operator;

import io.messagingfailure.deadletter.AuditEntry;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.deadletter.Page;
import io.messagingfailure.deadletter.ReplayProgress;
import io.messagingfailure.internal.jdbc.Tables;
import io.messagingfailure.internal.operations.Action;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the audit trail, with what has come of each action. */
record Trail(Tables tables, Scope scope, long now) {

    /** An action that has not been heard of for this long has ended with its instance. A chunk takes seconds. */
    private static final long SILENCE_MILLIS = 60_000;

    /** One statement reads all the parts, so that they add up. */
    private static final String ACTIONS = """
            select a.*, r.open_rows, r.retrying from (select * from {audit} where %s order by id desc limit %s) a
            left join (select action_id, count(*) as open_rows,
                       sum(case when state = 'QUEUED' then 0 else (select count(exception_type) from {inbox} i
                           where i.partition_id = p.partition_id and i.seq = p.seq) end) as retrying
                       from {replay} p group by action_id) r on r.action_id = a.id
            order by a.id desc
            """;

    Page<Action> page(@Nullable String requestId, @Nullable String after, int size) {
        if (after != null && !after.matches("\\d{1,18}")) {
            throw Access.badCursor();
        }
        Condition older = new Condition("id < " + (after == null ? Long.MAX_VALUE : Long.parseLong(after)), List.of());
        List<Action> found = read(
                older.and(requestId == null ? Condition.ANY : new Condition("request_id = ?", List.of(requestId))),
                size + 1);
        return found.size() <= size
                ? new Page<>(found, null)
                : new Page<>(
                        found.subList(0, size),
                        Long.toString(found.get(size - 1).entry().id()));
    }

    /** An action that has its progress. */
    Action replay(long actionId) {
        return read(Condition.ofIds(List.of(actionId)), 1).stream()
                .filter(action -> action.progress() != null)
                .findFirst()
                .orElseThrow(() -> OperationException.notFound("There is no replay with the id " + actionId + "."));
    }

    private List<Action> read(Condition condition, int limit) {
        Condition visible = condition.and(scope.auditRows());
        return tables.query(ACTIONS.formatted(visible.sql(), limit), this::action, visible.arguments());
    }

    private Action action(ResultSet row) throws SQLException {
        AuditEntry entry = new AuditEntry(
                row.getLong("id"),
                Instant.ofEpochMilli(row.getLong("at")),
                row.getString("actor"),
                AuditEntry.Action.valueOf(row.getString("action")),
                row.getString("target"),
                row.getLong("affected"));
        Action.Stage stage = row.getLong("pending") == 0
                ? Action.Stage.DONE
                : now - row.getLong("active_at") < SILENCE_MILLIS ? Action.Stage.WORKING : Action.Stage.INTERRUPTED;
        boolean ofOutbox = String.valueOf(row.getString("group_id")).startsWith(JdbcOutboxOperations.auditGroup(""));
        boolean replays =
                !ofOutbox && (entry.action() == AuditEntry.Action.REPLAY || entry.action() == AuditEntry.Action.EDIT);
        String stopped = row.getString("stopped");
        return new Action(
                entry,
                stage,
                replays ? progress(entry, stage, row) : null,
                row.getInt("per_second"),
                stopped == null ? null : Action.Stop.valueOf(stopped),
                row.getString("failed_with"));
    }

    /** What is nowhere any more has succeeded. */
    private static ReplayProgress progress(AuditEntry entry, Action.Stage stage, ResultSet row) throws SQLException {
        long pending = row.getLong("pending");
        long toCome = stage == Action.Stage.WORKING ? pending : 0;
        long retrying = row.getLong("retrying");
        long queued = row.getLong("open_rows") - retrying;
        long failed = row.getLong("failed_again");
        long cancelled = row.getLong("cancelled");
        long overtaken = row.getLong("overtaken");
        long succeeded = entry.count() - queued - retrying - failed - cancelled - overtaken;
        return new ReplayProgress(
                entry.id(),
                entry.count() + pending,
                queued + toCome,
                retrying,
                succeeded,
                failed,
                cancelled + pending - toCome,
                overtaken);
    }
}
