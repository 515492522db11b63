package io.messagingfailure.internal.jdbc.operator;

import io.messagingfailure.deadletter.AuditEntry;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.jdbc.RequestLines;
import io.messagingfailure.internal.jdbc.Tables;
import io.messagingfailure.internal.operations.Waiting;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.WaitingRequest;
import io.messagingfailure.internal.runtime.HandlerStore;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one handler's partitions have in the inbox. */
record WaitingRows(Tables tables, HandlerInfo handler) {

    private record Group(
            String rootCauseType,
            String frame,
            long count,
            long held,
            long since,
            @Nullable Long dueAt) {}

    Waiting read() {
        String own = own();
        List<Waiting.Cause> causes = groups(own).stream()
                .flatMap(group -> cause(own, group).stream())
                .toList();
        return tables.query("""
                        select sum(case when state = 'WAITING' and exception_type is null then 1 else 0 end),
                               sum(case when state = 'HELD' then 1 else 0 end) from {inbox} where %s
                        """.formatted(own), row -> new Waiting(causes, row.getLong(1), row.getLong(2)))
                .get(0);
    }

    /** Leaves the request for the partitions' owners, who alone may write these rows. Returns how many it is about. */
    long ask(boolean givesUp, @Nullable String causeId, String actor, long now) {
        List<Group> groups = groups(own()).stream()
                .filter(group ->
                        causeId == null || causeId.equals(Tables.failureGroup(group.rootCauseType(), group.frame())))
                .toList();
        if (groups.isEmpty()) {
            throw OperationException.notFound("No message of handler '" + handler.name() + "' waits after a failure"
                    + (causeId == null ? "." : " of this cause."));
        }
        String type = causeId == null ? null : groups.get(0).rootCauseType();
        String frame = causeId == null ? "" : groups.get(0).frame();
        String target = "handler=" + handler.name() + (type == null ? "" : ", cause=" + Tables.cause(type, frame));
        long count = groups.stream().mapToLong(Group::count).sum();
        long handlerId = tables.handlerId(handler.group(), handler.name());
        return tables.inTransaction(() -> {
            Audit audit = new Audit(tables);
            long id = audit.record(
                    givesUp ? AuditEntry.Action.GIVE_UP : AuditEntry.Action.RETRY, handler.group(), target, actor, now);
            audit.addAffected(id, count);
            String earlier = tables.query(
                            "select requests from {handler} where handler_id = ? for update",
                            row -> Objects.requireNonNullElse(row.getString(1), ""),
                            handlerId)
                    .get(0);
            tables.update(
                    "update {handler} set requests = ? where handler_id = ?",
                    RequestLines.append(earlier, new WaitingRequest(id, givesUp, now, type, frame)),
                    handlerId);
            return count;
        });
    }

    /** A replay counts for the lag, but it has had a fate, and so has no age. */
    HandlerStore.Unfinished unfinished(Map<Partition, Long> offsets) {
        return tables.query(
                        """
                        select count(*), min(case when dead_letter_id <> 0 then null
                                                  when record_timestamp < 0 then received_at else record_timestamp end)
                        from {inbox} where state <> 'HELD' and %s
                        """.formatted(own()),
                        row -> new HandlerStore.Unfinished(
                                offsets, row.getLong(1), row.getObject(2) == null ? null : row.getLong(2)))
                .get(0);
    }

    private List<Group> groups(String own) {
        return tables.query(
                """
                select root_cause_type, frame, count(*), sum(case when standing = 'HELD' then 1 else 0 end),
                       min(received_at), min(case when standing <> 'HELD' then due_at end)
                from {inbox} where %s and state = 'WAITING' and exception_type is not null
                group by root_cause_type, frame order by count(*) desc, root_cause_type, frame
                """.formatted(own),
                row -> new Group(
                        row.getString(1),
                        row.getString(2),
                        row.getLong(3),
                        row.getLong(4),
                        row.getLong(5),
                        row.getObject(6) == null ? null : row.getLong(6)));
    }

    /** It is empty if the rows have gone meanwhile. */
    private Optional<Waiting.Cause> cause(String own, Group group) {
        String example = JdbcHandlerStore.MESSAGE + """
                where %s and state = 'WAITING' and root_cause_type = ? and frame = ?
                order by case when stack_trace = '' then 1 else 0 end, failed_at desc limit 1
                """.formatted(own);
        Long dueAt = group.dueAt();
        return tables.query(example, JdbcHandlerStore::message, group.rootCauseType(), group.frame()).stream()
                .findFirst()
                .map(message -> new Waiting.Cause(
                        Tables.failureGroup(group.rootCauseType(), group.frame()),
                        group.count(),
                        group.held(),
                        Instant.ofEpochMilli(group.since()),
                        dueAt == null ? null : Instant.ofEpochMilli(dueAt),
                        message));
    }

    private String own() {
        List<Long> ids =
                PositionRow.of(tables, handler).stream().map(PositionRow::id).toList();
        return ids.isEmpty() ? Condition.NONE.sql() : "partition_id " + Access.in(ids);
    }
}
