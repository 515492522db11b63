package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.Columns.Type.BIGINT;
import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.internal.port.StoreException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Looks after the copies of dead letters in one application's outbox. Every method may throw {@link StoreException}. */
public final class DeadLetterCopies {

    private static final int CHUNK_ROWS = 50;

    private static final Target VERSION_ONE = Target.of("{outbox}", "id", BIGINT);

    private static final String VERSION_ONE_COLUMNS = "dead_letter_id, handler, group_id, attempts, "
            + RecordColumns.ENVELOPE.names() + ", " + RecordColumns.FAILURE.names();

    /** The consumer group and the topic that dead letters came from. */
    public record Origin(String group, String topic) {}

    private final Database database;
    private final Clock clock;
    private final String outbox;

    DeadLetterCopies(Database database, Clock clock, String outbox) {
        this.database = database;
        this.clock = clock;
        this.outbox = outbox;
    }

    /** Lets the relay try the handler's copies again that Kafka refused at least {@code delay} ago. They still show as refused. */
    public void retry(String handler, String topic, Duration delay) {
        update("""
                update {outgoing} set refused_key = null
                where outbox = ? and topic = ? and dead_letter_of = ? and refused_key is not null and error_at <= ?
                """, outbox, topic, handler, clock.millis() - delay.toMillis());
    }

    /** Sends the handler's copies for a former topic to its present one. */
    public void redirect(String handler, String from, String to) {
        update(
                "update {outgoing} set topic = ?, refused_key = null, error_at = null"
                        + " where outbox = ? and topic = ? and dead_letter_of = ?",
                to,
                outbox,
                from,
                handler);
    }

    private void update(String statement, Object... arguments) {
        SqlErrors.attempt(
                "update the outbox",
                () -> database.inTransaction(() -> database.sql().update(statement, arguments)));
    }

    /** Where the copies in the table of schema version 1 came from, or null if there is no such table. */
    public @Nullable List<Origin> versionOneOrigins() {
        try {
            return database.sql()
                    .query(
                            "select distinct group_id, topic from {outbox}",
                            row -> new Origin(row.getString(1), row.getString(2)));
        } catch (RuntimeException e) {
            if (SqlErrors.isMissingTable(e) || SqlErrors.isDenied(e)) {
                return null;
            }
            throw SqlErrors.explain("read the outbox of schema version 1", e);
        }
    }

    /** Deletes some of those copies and gives them to {@code send}, in one transaction. Returns whether there were any. */
    public boolean moveFromVersionOne(Origin origin, Consumer<DeadLetter> send) {
        return SqlErrors.attempt(
                "empty the outbox of schema version 1",
                () -> database.inTransaction(() -> {
                    List<Long> ids = database.sql()
                            .queryLongs(
                                    "select id from {outbox} where group_id = ? and topic = ? order by id limit ? for update skip locked",
                                    origin.group(),
                                    origin.topic(),
                                    CHUNK_ROWS);
                    database.bulk()
                            .select(VERSION_ONE_COLUMNS, VERSION_ONE, ids, "order by id", DeadLetterCopies::letter)
                            .forEach(send);
                    database.bulk().delete(VERSION_ONE, ids);
                    PendingSends.writeCurrent(database);
                    return !ids.isEmpty();
                }));
    }

    private static DeadLetter letter(ResultSet row) throws SQLException {
        return new DeadLetter(
                row.getLong("dead_letter_id"),
                row.getString("handler"),
                row.getString("group_id"),
                RecordColumns.envelope(row),
                row.getInt("attempts"),
                requireNonNull(RecordColumns.failure(row)));
    }
}
