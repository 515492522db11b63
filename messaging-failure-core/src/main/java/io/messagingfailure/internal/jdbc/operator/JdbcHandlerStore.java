package io.messagingfailure.internal.jdbc.operator;

import io.messagingfailure.deadletter.AuditEntry;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.engine.control.HandlerReport;
import io.messagingfailure.engine.control.KeyWait;
import io.messagingfailure.engine.control.Overview;
import io.messagingfailure.engine.control.WaitingMessage;
import io.messagingfailure.internal.jdbc.Tables;
import io.messagingfailure.internal.operations.Waiting;
import io.messagingfailure.internal.port.GuardState;
import io.messagingfailure.internal.port.KeyHash;
import io.messagingfailure.internal.port.RowState;
import io.messagingfailure.internal.runtime.HandlerRunners;
import io.messagingfailure.internal.runtime.HandlerStore;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** {@link HandlerStore} on the store's tables. */
public final class JdbcHandlerStore implements HandlerStore {

    static final String MESSAGE = """
            select topic, partition_no, record_offset, received_at, due_at, failures, state, dead_letter_id, winner_seq,
                failed_at, exception_type, exception_message, root_cause_type, frame, stack_trace
            from {inbox}
            """;

    private record Head(WaitingMessage message, RowState state, long deadLetterId, long winnerSeq) {}

    private final Access access;

    /**
     * @param tables asked on every call, so the database need not be there yet
     * @param visibleGroups the consumer groups that it reaches beside those of its handlers, or "*"
     */
    public JdbcHandlerStore(
            Supplier<Tables> tables,
            HandlerRunners local,
            String application,
            List<String> visibleGroups,
            Clock clock) {
        this.access = new Access(tables, local, application, visibleGroups, clock);
    }

    @Override
    public Overview overview() {
        return access.attempt("count the inbox", tables -> Overviews.take(access, tables));
    }

    @Override
    public Stored read(HandlerInfo handler) {
        return access.attempt("read the state of handler '" + handler.name() + "'", tables -> {
            List<PositionRow> positions = PositionRow.of(tables, handler);
            return new Stored(
                    pause(tables, handler),
                    positions.stream().mapToInt(PositionRow::streak).max().orElse(0),
                    positions.stream()
                            .anyMatch(row -> row.heldMillis() >= GuardState.REPORTED_MILLIS
                                    && row.heldMillis() < GuardState.RELEASE_ASKED),
                    positions.stream().collect(Collectors.toMap(PositionRow::partition, PositionRow::offset)),
                    oldest(tables, positions));
        });
    }

    static HandlerReport.@Nullable Pause pause(Tables tables, HandlerInfo handler) {
        List<HandlerReport.Pause> found = tables.query(
                "select paused_by, paused_at from {handler} where group_id = ? and handler = ? and paused = true",
                row -> new HandlerReport.Pause(
                        Objects.requireNonNullElse(row.getString(1), ""), Instant.ofEpochMilli(row.getLong(2))),
                handler.group(),
                handler.name());
        return found.isEmpty() ? null : found.get(0);
    }

    private static @Nullable WaitingMessage oldest(Tables tables, List<PositionRow> positions) {
        if (positions.isEmpty()) {
            return null;
        }
        String query = MESSAGE
                + "where partition_id %s and state <> 'HELD' order by received_at, seq limit 1"
                        .formatted(Access.in(
                                positions.stream().map(PositionRow::id).toList()));
        List<Head> found = tables.query(query, JdbcHandlerStore::head);
        return found.isEmpty() ? null : found.get(0).message();
    }

    @Override
    public List<KeyWait> waitingFor(HandlerInfo handler, byte[] key) {
        return access.attempt(
                "read the inbox",
                tables -> PositionRow.of(tables, handler).stream()
                        .flatMap(position -> waitIn(tables, position.id(), key).stream())
                        .toList());
    }

    private static Optional<KeyWait> waitIn(Tables tables, long partitionId, byte[] key) {
        String where = "where partition_id = " + partitionId + " and key_hash = ? and record_key = ?";
        Long hash = KeyHash.of(key);
        return tables.query(MESSAGE + where + " order by seq limit 1", JdbcHandlerStore::head, hash, key).stream()
                .findFirst()
                .map(head -> {
                    long rows = tables.queryLongs("select count(*) from {inbox} " + where, hash, key)
                            .get(0);
                    return new KeyWait(
                            reason(head),
                            head.message(),
                            deadLetterId(tables, partitionId, head),
                            Math.max(0, rows - 1));
                });
    }

    private static KeyWait.Reason reason(Head head) {
        return switch (head.state()) {
            case HELD -> KeyWait.Reason.DEAD_LETTER;
            case FAILED -> KeyWait.Reason.DEAD_LETTER_WRITE;
            case WAITING -> head.message().lastFailure() == null ? KeyWait.Reason.TURN : KeyWait.Reason.RETRY;
        };
    }

    private static @Nullable Long deadLetterId(Tables tables, long partitionId, Head head) {
        if (head.state() != RowState.HELD) {
            return head.deadLetterId() == 0 ? null : head.deadLetterId();
        }
        List<Long> ids = tables.queryLongs(
                "select id from {dead_letter} where partition_id = ? and winner_seq = ? and seq = winner_seq",
                partitionId,
                head.winnerSeq());
        return ids.isEmpty() ? null : ids.get(0);
    }

    static WaitingMessage message(ResultSet row) throws SQLException {
        return new WaitingMessage(
                row.getString("topic"),
                row.getInt("partition_no"),
                row.getLong("record_offset"),
                Instant.ofEpochMilli(row.getLong("received_at")),
                Instant.ofEpochMilli(row.getLong("due_at")),
                row.getInt("failures"),
                Tables.failure(row));
    }

    private static Head head(ResultSet row) throws SQLException {
        return new Head(
                message(row),
                RowState.valueOf(row.getString("state")),
                row.getLong("dead_letter_id"),
                row.getLong("winner_seq"));
    }

    @Override
    public Waiting waiting(HandlerInfo handler) {
        return access.attempt(
                "read the inbox",
                tables -> new WaitingRows(tables, handler, access.clock().millis()).read());
    }

    @Override
    public Unfinished unfinished(HandlerInfo handler) {
        return access.attempt(
                "read the inbox",
                tables -> new WaitingRows(tables, handler, access.clock().millis())
                        .unfinished(PositionRow.of(tables, handler).stream()
                                .collect(Collectors.toMap(PositionRow::partition, PositionRow::offset))));
    }

    @Override
    public long ask(
            HandlerInfo handler,
            boolean givesUp,
            @Nullable String causeId,
            Waiting.@Nullable Counted seen,
            String actor) {
        Audit.requireActor(actor);
        long count = access.attempt(
                "leave a request for handler '" + handler.name() + "'",
                tables -> new WaitingRows(tables, handler, access.clock().millis()).ask(givesUp, causeId, seen, actor));
        access.changed(handler.group());
        return count;
    }

    @Override
    public void pause(HandlerInfo handler, String actor) {
        long now = access.clock().millis();
        request(handler, AuditEntry.Action.PAUSE, actor, "paused = true, paused_by = ?, paused_at = ?", actor, now);
    }

    @Override
    public void resume(HandlerInfo handler, String actor) {
        request(handler, AuditEntry.Action.RESUME, actor, "paused = false, resumes = resumes + 1");
    }

    @Override
    public void release(HandlerInfo handler, String actor) {
        Audit.requireActor(actor);
        access.attempt("release handler '" + handler.name() + "'", tables -> makeReleaseOverdue(tables, handler));
        request(handler, AuditEntry.Action.RELEASE, actor, "releases = releases + 1");
    }

    /**
     * A lane follows only the requests made after it started, so the next owner learns of a release from the position.
     * Each position has a transaction of its own, which cannot deadlock with a lane's.
     */
    private static int makeReleaseOverdue(Tables tables, HandlerInfo handler) {
        int marked = 0;
        for (PositionRow position : PositionRow.of(tables, handler)) {
            if (position.streak() > 0 || position.heldMillis() > 0) {
                marked += tables.inTransaction(() -> tables.update(
                        "update {position} set suspended_millis = ? where partition_id = ? and (guard_streak > 0 or suspended_millis > 0)",
                        GuardState.RELEASE_ASKED,
                        position.id()));
            }
        }
        return marked;
    }

    private void request(
            HandlerInfo handler, AuditEntry.Action action, String actor, String assignments, Object... arguments) {
        Audit.requireActor(actor);
        access.attempt(action.name().toLowerCase(Locale.ROOT) + " handler '" + handler.name() + "'", tables -> {
            long id = tables.handlerId(handler.group(), handler.name());
            return tables.inTransaction(() -> {
                new Audit(tables)
                        .record(
                                action,
                                handler.group(),
                                "handler=" + handler.name(),
                                actor,
                                access.clock().millis());
                return tables.update("update {handler} set " + assignments + " where handler_id = " + id, arguments);
            });
        });
        access.changed(handler.group());
    }
}
