package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.Columns.Type.BIGINT;
import static io.messagingfailure.internal.jdbc.Columns.Type.INTEGER;
import static io.messagingfailure.internal.jdbc.Columns.Type.TEXT;
import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.internal.port.Outbox;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The {@link Outbox}. No transaction of it stays open while Kafka is waited for. */
record OutboxTable(Database database, Clock clock) implements Outbox {

    private record Candidate(long id, long bytes) {}

    private static final Target BY_ID = Target.of("{outbox}", "id", BIGINT);

    private static final Columns<DeadLetter> COPY = new Columns<DeadLetter>()
            .with("dead_letter_id", BIGINT, DeadLetter::id)
            .with("group_id", TEXT, DeadLetter::group)
            .with("handler", TEXT, DeadLetter::handler)
            .with("attempts", INTEGER, DeadLetter::attempts)
            .with(RecordColumns.ENVELOPE, DeadLetter::envelope)
            .with(RecordColumns.FAILURE, DeadLetter::failure);

    /** Needs the transaction that stores the dead letters. */
    void add(List<DeadLetter> letters) {
        Columns<DeadLetter> dueAtOnce = COPY.with("due_at", BIGINT, letter -> 0L);
        RecordChunks.write(
                database.dialect(),
                letters,
                DeadLetter::envelope,
                DeadLetter::failure,
                chunk -> database.bulk().insert(BY_ID.table(), dueAtOnce, chunk));
    }

    @Override
    public List<Origin> due() {
        return SqlErrors.attempt(
                "read the outbox",
                () -> database.sql()
                        .query(
                                "select distinct group_id, topic from {outbox} where due_at <= ?",
                                row -> new Origin(row.getString(1), row.getString(2)),
                                clock.millis()));
    }

    @Override
    public List<Copy> take(Origin origin, long afterId, int maxRows, long maxBytes, Duration time) {
        return SqlErrors.attempt(
                "take dead letters from the outbox",
                () -> database.inTransaction(() -> {
                    List<Long> ids = new ArrayList<>();
                    long bytes = 0;
                    for (Candidate candidate : lock(origin, afterId, maxRows)) {
                        bytes += candidate.bytes();
                        if (bytes > maxBytes && !ids.isEmpty()) {
                            break;
                        }
                        ids.add(candidate.id());
                    }
                    makeDue(ids, time);
                    return database.bulk().select("id, " + COPY.names(), BY_ID, ids, "order by id", OutboxTable::copy);
                }));
    }

    private List<Candidate> lock(Origin origin, long afterId, int maxRows) {
        return database.sql()
                .query(
                        """
                select id, size, length(stack_trace) from {outbox}
                where id > ? and group_id = ? and topic = ? and due_at <= ?
                order by id limit ? for update skip locked
                """,
                        row -> new Candidate(row.getLong(1), row.getLong(2) + row.getLong(3)),
                        afterId,
                        origin.group(),
                        origin.topic(),
                        clock.millis(),
                        maxRows);
    }

    @Override
    public void remove(List<Long> ids) {
        change(ids, () -> database.bulk().delete(BY_ID, ids));
    }

    @Override
    public void postpone(List<Long> ids, Duration delay) {
        change(ids, () -> makeDue(ids, delay));
    }

    private void change(List<Long> ids, Runnable statement) {
        if (!ids.isEmpty()) {
            SqlErrors.attempt(
                    "update the outbox",
                    () -> database.inTransaction(() -> {
                        statement.run();
                        return true;
                    }));
        }
    }

    private void makeDue(List<Long> ids, Duration delay) {
        long dueAt = clock.millis() + delay.toMillis();
        database.bulk().update(BY_ID, id -> id, new Columns<Long>().with("due_at", BIGINT, id -> dueAt), ids);
    }

    private static Copy copy(ResultSet row) throws SQLException {
        return new Copy(
                row.getLong("id"),
                new DeadLetter(
                        row.getLong("dead_letter_id"),
                        row.getString("handler"),
                        row.getString("group_id"),
                        RecordColumns.envelope(row),
                        row.getInt("attempts"),
                        requireNonNull(RecordColumns.failure(row))));
    }
}
