package io.messagingfailure.internal.jdbc.operator;

import io.messagingfailure.deadletter.AuditEntry;
import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.deadletter.Page;
import io.messagingfailure.internal.jdbc.JdbcStorage;
import io.messagingfailure.internal.jdbc.Tables;
import io.messagingfailure.internal.relay.OutboxOperations;
import io.messagingfailure.internal.relay.TopicBacklog;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

/** The {@link OutboxOperations} on the tables. */
public final class JdbcOutboxOperations implements OutboxOperations {

    /** A row keeps its error while the copy of a dead letter is tried again, which clears only {@code refused_key}. */
    private static final String REFUSED = " from {outgoing} where error_at is not null and outbox = ?";

    private final Supplier<JdbcStorage> storage;
    private final Access access;
    private final String outbox;

    public JdbcOutboxOperations(Supplier<JdbcStorage> storage, String outbox, Clock clock) {
        this.storage = storage;
        this.access = new Access(() -> storage.get().tables(), List::of, "", List.of(), clock);
        this.outbox = outbox;
    }

    /** What the audit trail has in place of a consumer group, since an outbox belongs to none. */
    public static String auditGroup(String outbox) {
        return "outbox:" + outbox;
    }

    @Override
    public String name() {
        return outbox;
    }

    @Override
    public List<TopicBacklog> topics() {
        return access.attempt(
                "count the outbox", tables -> storage.get().outbox(outbox).count());
    }

    @Override
    public Page<Refusal> refused(long afterId, int size) {
        List<Refusal> found = access.attempt(
                "read the outbox",
                tables -> tables.query(
                        "select id, topic, size, sent_at, error_at, error_type, error_message" + REFUSED
                                + " and id > ? order by id limit ?",
                        JdbcOutboxOperations::refusal,
                        outbox,
                        afterId,
                        size + 1));
        return found.size() <= size
                ? new Page<>(found, null)
                : new Page<>(
                        found.subList(0, size),
                        Long.toString(found.get(size - 1).id()));
    }

    private static Refusal refusal(ResultSet row) throws SQLException {
        return new Refusal(
                row.getLong("id"),
                row.getString("topic"),
                row.getLong("size"),
                Instant.ofEpochMilli(row.getLong("sent_at")),
                Tables.sendError(row));
    }

    @Override
    public Detail show(long id) {
        List<Detail> found = access.attempt(
                "read the outbox",
                tables -> tables.query(
                        """
                select r.*, (select count(*) - 1 from {outgoing} o
                    where o.outbox = r.outbox and o.topic = r.topic and o.key_hash = r.key_hash) as behind
                from {outgoing} r where error_at is not null and outbox = ? and id = ?
                """, row -> new Detail(refusal(row), Tables.outgoing(row), row.getLong("behind")), outbox, id));
        return found.stream().findFirst().orElseThrow(() -> notRefused(id));
    }

    @Override
    public Result retry(Choice choice, String actor) {
        return act(AuditEntry.Action.RETRY, "update {outgoing} set refused_key = null, error_at = null", choice, actor);
    }

    @Override
    public Result discard(Choice choice, String actor) {
        return act(AuditEntry.Action.DISCARD, "delete from {outgoing}", choice, actor);
    }

    private Result act(AuditEntry.Action action, String statement, Choice choice, String actor) {
        Audit.requireActor(actor);
        Rows rows = Rows.of(choice);
        return access.attempt(
                "change the outbox",
                tables -> tables.inTransaction(() -> {
                    long count = tables.update(
                            statement + " where outbox = ? and " + rows.condition(), outbox, rows.argument());
                    if (count == 0 && choice instanceof Choice.One one) {
                        throw notRefused(one.id());
                    }
                    Audit audit = new Audit(tables);
                    long actionId = audit.record(
                            action,
                            auditGroup(outbox),
                            rows.words() + rows.argument(),
                            actor,
                            access.clock().millis());
                    audit.addAffected(actionId, count);
                    return new Result(actionId, count);
                }));
    }

    private record Rows(String condition, Object argument, String words) {

        static Rows of(Choice choice) {
            if (choice instanceof Choice.One one) {
                return new Rows("error_at is not null and id = ?", one.id(), "outbox record ");
            }
            return choice instanceof Choice.Refused refused
                    ? new Rows("error_at is not null and topic = ?", refused.topic(), "refused outbox records for ")
                    : new Rows("topic = ?", ((Choice.All) choice).topic(), "all outbox records for ");
        }
    }

    private static OperationException notRefused(long id) {
        return OperationException.notFound(
                "There is no refused record " + id + ". It may have been tried again or discarded.");
    }
}
