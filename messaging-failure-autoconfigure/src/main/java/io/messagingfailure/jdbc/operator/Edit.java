package io.messagingfailure.jdbc.operator;

import io.messagingfailure.deadletter.ActionResult;
import io.messagingfailure.deadletter.AuditEntry;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.jdbc.Tables;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Replaces the value of one dead letter and queues it, in one transaction. */
record Edit(Access access, Tables tables, long id) {

    private record Row(long partitionId, String group, String topic, long seq, long winnerSeq, String state) {}

    ActionResult run(byte @Nullable [] value, String actor) {
        Row found = read();
        if (!access.scope(tables).sees(found.group())) {
            throw Access.noDeadLetter(id);
        }
        if (access.readers(tables).isOrphan(found.group(), found.topic())) {
            throw OperationException.conflict(
                    "Dead letter " + id + " cannot be replayed. " + Readers.orphanReason(found.group(), found.topic()));
        }
        PartitionRows rows = new PartitionRows(tables, found.partitionId(), found.group());
        ActionResult result = rows.locked(() -> change(rows, value, actor));
        access.changed(found.group());
        return result;
    }

    private ActionResult change(PartitionRows rows, byte @Nullable [] value, String actor) {
        Row row = read();
        if (!row.state().equals("DEAD")) {
            throw OperationException.conflict("Dead letter " + id + " is being replayed, so it cannot be edited.");
        }
        if (row.seq() != row.winnerSeq()) {
            throw OperationException.conflict("Dead letter " + id
                    + " was superseded by coalescing, so its handler would not see an edit. Edit the later one.");
        }
        long now = access.clock().millis();
        Audit audit = new Audit(tables);
        long actionId = audit.record(
                AuditEntry.Action.EDIT, row.group(), Selection.of(id).toString(), actor, now);
        tables.update("""
                insert into {history} (dead_letter_id, partition_id, at, action, action_id, previous_value)
                select id, partition_id, %s, 'EDITED', %s, record_value from {dead_letter} where id = ?
                """.formatted(now, actionId), id);
        tables.update("""
                update {dead_letter} set size = size - coalesce(octet_length(record_value), 0) + ?, record_value = ?
                where id = ?
                """, value == null ? 0 : value.length, value, id);
        int queued = rows.queue(List.of(row.winnerSeq()), actionId);
        audit.addAffected(actionId, queued);
        rows.raiseRevision();
        return new ActionResult(actionId, false, queued, List.of(), BulkAction.REPLAY_NOTE);
    }

    private Row read() {
        return tables
                .query(
                        "select partition_id, group_id, topic, seq, winner_seq, %s from {dead_letter} where id = ?"
                                .formatted(Condition.STATE),
                        row -> new Row(
                                row.getLong(1),
                                row.getString(2),
                                row.getString(3),
                                row.getLong(4),
                                row.getLong(5),
                                row.getString(6)),
                        id)
                .stream()
                .findFirst()
                .orElseThrow(() -> Access.noDeadLetter(id));
    }
}
