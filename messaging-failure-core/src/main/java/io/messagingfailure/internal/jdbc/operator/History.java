package io.messagingfailure.internal.jdbc.operator;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.HistoryEntry;
import io.messagingfailure.internal.jdbc.Tables;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Tells what happened to a dead letter. A replay writes no history row: its own row refers to the action, and if
 * the replay fails, the row that keeps the earlier failure takes that reference over.
 */
record History(Tables tables, Scope scope) {

    /** Refuses an id that has neither a row nor history in the scope. */
    List<HistoryEntry> of(long id) {
        if (!isVisible(id)) {
            throw Access.noDeadLetter(id);
        }
        List<HistoryEntry> entries = new ArrayList<>();
        tables.query("""
                        select h.action, h.action_id, h.at as failed_at, h.attempts, h.exception_type, h.exception_message,
                            h.root_cause_type, h.frame, '' as stack_trace, h.previous_value, a.at, a.actor
                        from {history} h left join {audit} a on a.id = h.action_id
                        where h.dead_letter_id = ? order by h.id
                        """, History::entries, id).forEach(some -> add(entries, some));
        entries.addAll(tables.query("""
                select r.action_id, a.at, a.actor from {replay} r join {audit} a on a.id = r.action_id
                where r.dead_letter_id = ?
                """, History::replayed, id));
        return List.copyOf(entries);
    }

    private boolean isVisible(long id) {
        return tables.query("""
                select group_id, topic from {dead_letter} where id = ?
                union
                select p.group_id, p.topic from {history} h join {position} p on p.partition_id = h.partition_id
                where h.dead_letter_id = ?
                """, row -> scope.sees(row.getString(1), row.getString(2)), id, id)
                .contains(true);
    }

    /** A failure is written only when its replay has failed, and so after the edit that followed it. */
    private static void add(List<HistoryEntry> entries, List<HistoryEntry> some) {
        int end = entries.size();
        boolean afterEdit = some.get(0) instanceof HistoryEntry.Failed
                && end > 0
                && entries.get(end - 1) instanceof HistoryEntry.Edited;
        entries.add(afterEdit ? end - 1 : end, some.get(0));
        entries.addAll(some.subList(1, some.size()));
    }

    private static List<HistoryEntry> entries(ResultSet row) throws SQLException {
        String actor = row.getString("actor");
        if (row.getString("action").equals("EDITED")) {
            return List.of(new HistoryEntry.Edited(
                    Instant.ofEpochMilli(row.getLong("failed_at")),
                    Objects.requireNonNullElse(actor, ""),
                    row.getBytes("previous_value")));
        }
        if (row.getString("action").equals("DISCARDED")) {
            return List.of(new HistoryEntry.Discarded(
                    Instant.ofEpochMilli(row.getLong("failed_at")),
                    Objects.requireNonNullElse(actor, ""),
                    row.getLong("action_id")));
        }
        HistoryEntry failed = new HistoryEntry.Failed(row.getInt("attempts"), requireNonNull(Tables.failure(row)));
        return actor == null ? List.of(failed) : List.of(failed, replayed(row));
    }

    private static HistoryEntry replayed(ResultSet row) throws SQLException {
        return new HistoryEntry.Replayed(
                Instant.ofEpochMilli(row.getLong("at")), row.getString("actor"), row.getLong("action_id"));
    }
}
