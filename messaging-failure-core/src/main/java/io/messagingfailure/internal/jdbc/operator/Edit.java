package io.messagingfailure.internal.jdbc.operator;

import io.messagingfailure.deadletter.ActionResult;
import io.messagingfailure.deadletter.AuditEntry;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.deadletter.Selection;
import io.messagingfailure.internal.jdbc.Tables;
import io.messagingfailure.internal.operations.Repairs;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Replaces the value of one dead letter and queues it, in one transaction. */
record Edit(Access access, Tables tables, Selection selection, Repairs.Options options) {

    private record Row(
            long partitionId, String group, String topic, long seq, long winnerSeq, String state, boolean overtaken) {}

    ActionResult run(byte @Nullable [] value, String actor) {
        long id = id();
        if (selection.dryRunToken() != null) {
            throw OperationException.invalid("An edit takes no dryRunToken.");
        }
        Row found = read();
        if (!access.scope(tables).sees(found.group(), found.topic())) {
            throw Access.noDeadLetter(id);
        }
        Readers readers = access.readers(tables);
        String orphaned = readers.orphanReason(found.partitionId(), found.group(), found.topic());
        if (orphaned != null) {
            throw OperationException.conflict("Dead letter " + id + " cannot be replayed. " + orphaned);
        }
        PartitionRows rows = new PartitionRows(tables, found.partitionId(), found.group());
        ActionResult result = rows.locked(() -> change(rows, readers, value, actor));
        access.changed(found.group());
        return result;
    }

    private ActionResult change(PartitionRows rows, Readers readers, byte @Nullable [] value, String actor) {
        long id = id();
        Row row = read();
        if (!row.state().equals("DEAD")) {
            throw OperationException.conflict("Dead letter " + id + " is being replayed, so it cannot be edited.");
        }
        if (row.seq() != row.winnerSeq()) {
            throw OperationException.conflict("Dead letter " + id
                    + " was superseded by coalescing, so its handler would not see an edit. Edit the later one.");
        }
        long edits = tables.queryLongs(
                        "select count(*) from {history} where dead_letter_id = ? and action = 'EDITED'", id)
                .get(0);
        if (options.edits() != null && options.edits() != edits) {
            throw OperationException.conflict(
                    "Somebody has edited dead letter " + id + " since it was read. Read it again.");
        }
        boolean overtaken = row.overtaken() && Overtaken.needAsking(readers, row.group(), row.topic());
        long count = rows.count("DEAD", List.of(row.winnerSeq()));
        if (selection.isDryRun()) {
            return result(null, count, overtaken);
        }
        long now = access.clock().millis();
        Audit audit = new Audit(tables);
        long actionId = audit.record(AuditEntry.Action.EDIT, row.group(), selection.toString(), actor, now);
        audit.begin(actionId, selection, options.requestId(), 0, now);
        if (overtaken && !selection.includesOvertaken()) {
            return result(actionId, count, true);
        }
        tables.update("""
                insert into {history} (dead_letter_id, partition_id, at, action, action_id, previous_value)
                select id, partition_id, %s, 'EDITED', %s, record_value from {dead_letter} where id = ?
                """.formatted(now, actionId), id);
        tables.update("""
                update {dead_letter} set size = size - coalesce(octet_length(record_value), 0) + ?, record_value = ?
                where id = ?
                """, value == null ? 0 : value.length, value, id);
        int queued = rows.queue(List.of(row.winnerSeq()), actionId, selection.includesOvertaken());
        audit.addAffected(actionId, queued);
        rows.raiseRevision();
        return result(actionId, queued, overtaken);
    }

    private ActionResult result(@Nullable Long actionId, long count, boolean overtaken) {
        boolean skipped = overtaken && !selection.includesOvertaken();
        return new ActionResult(
                actionId,
                selection.isDryRun(),
                skipped ? 0 : count,
                skipped ? List.of(new ActionResult.Skipped(count, Overtaken.REASON)) : List.of(),
                overtaken ? count : 0,
                Overtaken.note(selection),
                null);
    }

    private long id() {
        return selection.ids().get(0);
    }

    private Row read() {
        return tables
                .query(
                        "select partition_id, group_id, topic, seq, winner_seq, %s, %s from {dead_letter} where id = ?"
                                .formatted(Condition.STATE, Overtaken.IS),
                        row -> new Row(
                                row.getLong(1),
                                row.getString(2),
                                row.getString(3),
                                row.getLong(4),
                                row.getLong(5),
                                row.getString(6),
                                row.getBoolean(7)),
                        id())
                .stream()
                .findFirst()
                .orElseThrow(() -> Access.noDeadLetter(id()));
    }
}
