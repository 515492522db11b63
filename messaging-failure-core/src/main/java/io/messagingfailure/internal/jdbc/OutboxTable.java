package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.Columns.Type.BIGINT;

import io.messagingfailure.internal.relay.OutboxRow;
import io.messagingfailure.internal.relay.OutboxStore;
import io.messagingfailure.internal.relay.OutgoingRecord;
import io.messagingfailure.internal.relay.SendError;
import io.messagingfailure.internal.relay.TopicBacklog;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@link OutboxStore}. No transaction of it stays open while Kafka is waited for. */
record OutboxTable(Database database, Clock clock, String outbox) implements OutboxStore {

    /** Up to this size a record comes with the query that finds it. Larger ones are fetched as memory allows. */
    private static final int SMALL_RECORD = 4 << 10;

    private static final int MAX_MESSAGE_LENGTH = 1_000;

    private static final String ROW =
            "id, sent_at, key_hash, size, topic, partition_no, record_timestamp, dead_letter_of, ";

    private static final String FIRST_ROWS = """
            select %1$s
                case when size <= %2$d then record_key end as record_key,
                case when size <= %2$d then record_value end as record_value,
                case when size <= %2$d then headers end as headers
            from {outgoing} o
            where outbox = ? and topic = ?
                and not exists (select 1 from {outgoing} r where r.refused_key is not null and r.refused_key = o.key_hash)
            order by outbox, topic, id limit ?
            """.formatted(ROW, SMALL_RECORD);

    /** @param row null if it is too large to have come with the query */
    private record Found(long id, long size, @Nullable OutboxRow row) {}

    /** A lease that ends further ahead than any is taken for comes from a clock that is wrong. */
    @Override
    public boolean lease(String topic, String holder, Duration time) {
        long now = clock.millis();
        Supplier<Boolean> take = () -> database.withoutWaiting(() -> database.sql()
                        .update(
                                """
                update {outgoing_topic} set holder = ?, held_until = ?
                where outbox = ? and topic = ? and (holder is null or holder = ? or held_until not between ? and ?)
                """,
                                holder,
                                now + time.toMillis(),
                                outbox,
                                topic,
                                holder,
                                now,
                                now + 3 * time.toMillis()))
                == 1;
        return SqlErrors.attempt("lease a topic of the outbox", () -> take.get() || (addTopic(topic) && take.get()));
    }

    /** Returns whether it was missing. */
    private boolean addTopic(String topic) {
        boolean missing = database.sql()
                .queryLongs("select 1 from {outgoing_topic} where outbox = ? and topic = ?", outbox, topic)
                .isEmpty();
        if (missing) {
            database.insertIfAbsent(
                    "insert into {outgoing_topic} (outbox, topic, held_until) values (?, ?, 0)", outbox, topic);
        }
        return missing;
    }

    @Override
    public void release(String topic, String holder) {
        change(() -> database.sql()
                .update(
                        "update {outgoing_topic} set holder = null where outbox = ? and topic = ? and holder = ?",
                        outbox,
                        topic,
                        holder));
    }

    @Override
    public List<OutboxRow> read(String topic, int maxRows, long maxBytes) {
        return SqlErrors.attempt("read the outbox", () -> {
            List<OutboxRow> rows = new ArrayList<>();
            List<Long> large = new ArrayList<>();
            long bytes = 0;
            for (Found found :
                    database.dialect().queryByIndex(FIRST_ROWS, OutboxTable::found, outbox, topic, maxRows)) {
                if (bytes > 0 && bytes + found.size() > maxBytes) {
                    break;
                }
                bytes += found.size();
                if (found.row() == null) {
                    large.add(found.id());
                } else {
                    rows.add(found.row());
                }
            }
            rows.addAll(database.bulk()
                    .select(ROW + "record_key, record_value, headers", rowsOf(topic), large, "", OutboxTable::row));
            rows.sort(Comparator.comparingLong(OutboxRow::id));
            return rows;
        });
    }

    private static Found found(ResultSet row) throws SQLException {
        long size = row.getLong("size");
        return new Found(row.getLong("id"), size, size <= SMALL_RECORD ? row(row) : null);
    }

    private static OutboxRow row(ResultSet row) throws SQLException {
        return new OutboxRow(row.getLong("id"), row.getLong("sent_at"), row.getLong("key_hash"), record(row));
    }

    static OutgoingRecord record(ResultSet row) throws SQLException {
        return new OutgoingRecord(
                row.getString("topic"),
                row.getObject("partition_no", Integer.class),
                row.getObject("record_timestamp", Long.class),
                row.getBytes("record_key"),
                row.getBytes("record_value"),
                HeaderBytes.decode(row.getBytes("headers")),
                row.getString("dead_letter_of"));
    }

    static SendError error(ResultSet row) throws SQLException {
        return new SendError(
                Instant.ofEpochMilli(row.getLong("error_at")),
                row.getString("error_type"),
                row.getString("error_message"));
    }

    @Override
    public void remove(String topic, List<OutboxRow> rows) {
        if (!rows.isEmpty()) {
            change(() -> database.bulk()
                    .deleteUnlessReplaced(rowsOf(topic), rows, OutboxRow::id, "sent_at", OutboxRow::sentAt));
        }
    }

    private Target rowsOf(String topic) {
        return Target.of("{outgoing}", "id", BIGINT).and("outbox = ? and topic = ?", outbox, topic);
    }

    @Override
    public void refuse(OutboxRow row, SendError error) {
        String topic = row.record().topic();
        change(() -> {
            writeError(
                    "{outgoing}",
                    ", refused_key = key_hash",
                    topic,
                    " and id = " + row.id() + " and sent_at = " + row.sentAt(),
                    error);
            writeError("{outgoing_topic}", "", topic, "", error);
        });
    }

    @Override
    public void noteError(String topic, SendError error) {
        change(() -> writeError("{outgoing_topic}", "", topic, "", error));
    }

    private void writeError(String table, String alsoSet, String topic, String alsoWhere, SendError error) {
        String message = error.message();
        database.sql()
                .update(
                        "update %s set error_at = ?, error_type = ?, error_message = ?%s where outbox = ? and topic = ?%s"
                                .formatted(table, alsoSet, alsoWhere),
                        error.at().toEpochMilli(),
                        error.type(),
                        message == null
                                ? null
                                : message.substring(0, Math.min(message.length(), MAX_MESSAGE_LENGTH))
                                        .replace('\0', ' '),
                        outbox,
                        topic);
    }

    private void change(Runnable statements) {
        SqlErrors.attempt(
                "update the outbox",
                () -> database.inTransaction(() -> {
                    statements.run();
                    return true;
                }));
    }

    @Override
    public List<TopicBacklog> count() {
        return SqlErrors.attempt(
                "count the outbox", () -> database.dialect().queryByIndex("""
                select c.*, error_at, error_type, error_message
                from (select topic, count(*) as depth, count(error_at) as refused, count(refused_key) as set_aside,
                        min(sent_at) as oldest
                    from {outgoing} where outbox = ? group by topic) c
                left join {outgoing_topic} t on t.outbox = ? and t.topic = c.topic and t.error_at >= c.oldest
                """, OutboxTable::backlog, outbox, outbox));
    }

    private static TopicBacklog backlog(ResultSet row) throws SQLException {
        return new TopicBacklog(
                row.getString("topic"),
                row.getLong("depth"),
                row.getLong("refused"),
                row.getLong("set_aside"),
                Instant.ofEpochMilli(row.getLong("oldest")),
                row.getString("error_type") == null ? null : error(row));
    }

    @Override
    public List<String> abandoned(Duration time) {
        long since = clock.millis() - time.toMillis();
        return SqlErrors.attempt(
                "look at the other outboxes",
                () -> database.sql().query("""
                select distinct outbox from {outgoing}
                where outbox <> ? and sent_at < ? and refused_key is null
                    and outbox not in (select outbox from {outgoing_topic} where held_until >= ?)
                """, row -> row.getString(1), outbox, since, since));
    }
}
