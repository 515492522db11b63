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
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** What one handler's partitions have in the inbox at the time {@code now}. */
record WaitingRows(Tables tables, HandlerInfo handler, long now) {

    private record Group(
            WaitingRequest.Cause cause,
            Waiting.Counted counted,
            long held,
            long since,
            long firstFailedAt,
            @Nullable Long dueAt) {

        String id() {
            return Tables.failureGroup(cause.rootCauseType(), cause.frame() + cause.code());
        }
    }

    Waiting read() {
        String own = own();
        List<WaitingRequest> givingUp = givingUp();
        List<Waiting.Cause> causes = groups(own).stream()
                .flatMap(group -> cause(own, group, isGivenUp(group, givingUp)).stream())
                .toList();
        return tables.query("""
                        select sum(case when state = 'WAITING' and exception_type is null then 1 else 0 end),
                               sum(case when state = 'HELD' then 1 else 0 end) from {inbox} where %s
                        """.formatted(own), row -> new Waiting(causes, row.getLong(1), row.getLong(2)))
                .get(0);
    }

    /** Leaves the request for the partitions' owners, who alone may write these rows. Returns how many it is about. */
    long ask(boolean givesUp, @Nullable String causeId, Waiting.@Nullable Counted seen, String actor) {
        List<Group> groups = groupsOf(causeId, seen == null ? "" : " and received_at <= " + seen.receivedBy());
        boolean grown = seen != null && count(groups) > seen.count();
        if (seen != null && grown) {
            // Nothing tells a first failure from a later one, so only rows that have not failed since are sure to be
            // meant.
            groups = groupsOf(
                    causeId, " and received_at <= " + seen.receivedBy() + " and failed_at <= " + seen.failedBy());
        }
        long count = count(groups);
        List<WaitingRequest> givingUp = givingUp();
        if (groups.isEmpty()) {
            throw OperationException.notFound("No message of handler '" + handler.name() + "' waits after a failure"
                    + (causeId == null ? "." : " of this cause."));
        } else if (!givesUp && groups.stream().anyMatch(group -> isGivenUp(group, givingUp))) {
            throw OperationException.conflict(
                    "Somebody has given up on these messages, so they will become dead letters. Replay them then.");
        }
        WaitingRequest.Cause cause = causeId == null ? null : groups.get(0).cause();
        String target = "handler=" + handler.name()
                + (cause == null ? "" : ", cause=" + Tables.cause(cause.rootCauseType(), cause.frame()))
                + (cause == null || cause.code().isEmpty() ? "" : ", " + cause.code());
        long receivedBy = latest(groups, Waiting.Counted::receivedBy);
        long failedBy = givesUp && (grown || hasUntried(receivedBy))
                ? latest(groups, Waiting.Counted::failedBy)
                : Long.MAX_VALUE;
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
                    RequestLines.append(earlier, new WaitingRequest(id, givesUp, now, receivedBy, failedBy, cause)),
                    handlerId);
            return count;
        });
    }

    private List<Group> groupsOf(@Nullable String causeId, String more) {
        return groups(own() + more).stream()
                .filter(group -> causeId == null || causeId.equals(group.id()))
                .toList();
    }

    /** Those could fail with the same cause before their lane hears of the request. */
    private boolean hasUntried(long receivedBy) {
        return !tables.queryLongs(
                        "select seq from {inbox} where " + own()
                                + " and state = 'WAITING' and exception_type is null and received_at <= ? limit 1",
                        receivedBy)
                .isEmpty();
    }

    private static long count(List<Group> groups) {
        return groups.stream().mapToLong(group -> group.counted().count()).sum();
    }

    private static long latest(List<Group> groups, ToLongFunction<Waiting.Counted> time) {
        return groups.stream().map(Group::counted).mapToLong(time).max().orElseThrow();
    }

    /** The requests to give up that a lane may still act on. */
    private List<WaitingRequest> givingUp() {
        return tables
                .query(
                        "select requests, paused from {handler} where group_id = ? and handler = ?",
                        row -> {
                            boolean paused = row.getBoolean(2);
                            return RequestLines.read(row.getString(1)).stream()
                                    .filter(request -> request.isHandedOn(now, paused))
                                    .map(WaitingRequest::handedOn)
                                    .toList();
                        },
                        handler.group(),
                        handler.name())
                .stream()
                .flatMap(List::stream)
                .toList();
    }

    private static boolean isGivenUp(Group group, List<WaitingRequest> givingUp) {
        return givingUp.stream()
                .anyMatch(request -> request.covers(group.cause(), group.since(), group.firstFailedAt()));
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

    private List<Group> groups(String condition) {
        return tables.query(
                """
                select root_cause_type, frame, failure_code, count(*), max(received_at),
                       sum(case when standing = 'HELD' then 1 else 0 end), min(received_at), min(failed_at),
                       min(case when standing <> 'HELD' then due_at end), max(failed_at)
                from {inbox} where %s and state = 'WAITING' and exception_type is not null
                group by root_cause_type, frame, failure_code order by count(*) desc, root_cause_type, frame, failure_code
                """.formatted(condition),
                row -> new Group(
                        new WaitingRequest.Cause(row.getString(1), row.getString(2), row.getString(3)),
                        new Waiting.Counted(row.getLong(4), row.getLong(5), row.getLong(10)),
                        row.getLong(6),
                        row.getLong(7),
                        row.getLong(8),
                        row.getObject(9) == null ? null : row.getLong(9)));
    }

    /** It is empty if the rows have gone meanwhile. */
    private Optional<Waiting.Cause> cause(String own, Group group, boolean givenUp) {
        String example = JdbcHandlerStore.MESSAGE + """
                where %s and state = 'WAITING' and root_cause_type = ? and frame = ? and failure_code = ?
                order by case when stack_trace = '' then 1 else 0 end, failed_at desc limit 1
                """.formatted(own);
        WaitingRequest.Cause cause = group.cause();
        Long dueAt = group.dueAt();
        return tables
                .query(example, JdbcHandlerStore::message, cause.rootCauseType(), cause.frame(), cause.code())
                .stream()
                .findFirst()
                .map(message -> new Waiting.Cause(
                        group.id(),
                        group.counted(),
                        givenUp,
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
