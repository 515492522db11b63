package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.Columns.Type.BIGINT;
import static io.messagingfailure.internal.jdbc.Columns.Type.BOOLEAN;
import static io.messagingfailure.internal.jdbc.Columns.Type.BYTEA;
import static io.messagingfailure.internal.jdbc.Columns.Type.INTEGER;
import static io.messagingfailure.internal.jdbc.Columns.Type.TEXT;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.port.KeyHash;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The columns that the inbox and the dead letters have in common. */
final class RecordColumns {

    /** What an interceptor or an operator may change. */
    static final Columns<Envelope> CONTENT = new Columns<Envelope>()
            .with("size", INTEGER, Envelope::size)
            .with("record_value", BYTEA, Envelope::value)
            .with("headers", BYTEA, envelope -> HeaderBytes.encode(envelope.headers()));

    static final Columns<Envelope> ENVELOPE = CONTENT.with("topic", TEXT, Envelope::topic)
            .with("partition_no", INTEGER, Envelope::partition)
            .with("record_offset", BIGINT, Envelope::offset)
            .with("record_timestamp", BIGINT, Envelope::timestamp)
            .with("append_time", BOOLEAN, Envelope::appendTime)
            .with("record_key", BYTEA, Envelope::key)
            .with("key_hash", BIGINT, envelope -> KeyHash.of(envelope.key()));

    static final Columns<Failure> FAILURE = new Columns<Failure>()
            .with("failed_at", BIGINT, failure -> failure.at().toEpochMilli())
            .with("exception_type", TEXT, Failure::exceptionType)
            .with("exception_message", TEXT, Failure::message)
            .with("root_cause_type", TEXT, Failure::rootCauseType)
            .with("frame", TEXT, Failure::frame)
            .with("stack_trace", TEXT, Failure::stackTrace);

    private RecordColumns() {}

    static Envelope envelope(ResultSet row) throws SQLException {
        return new Envelope(
                row.getString("topic"),
                row.getInt("partition_no"),
                row.getLong("record_offset"),
                row.getLong("record_timestamp"),
                row.getBoolean("append_time"),
                row.getBytes("record_key"),
                row.getBytes("record_value"),
                HeaderBytes.decode(row.getBytes("headers")));
    }

    static @Nullable Failure failure(ResultSet row) throws SQLException {
        String type = row.getString("exception_type");
        return type == null
                ? null
                : new Failure(
                        Instant.ofEpochMilli(row.getLong("failed_at")),
                        type,
                        row.getString("exception_message"),
                        row.getString("root_cause_type"),
                        row.getString("frame"),
                        row.getString("stack_trace"));
    }
}
