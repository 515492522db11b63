package io.messagingfailure.internal.jdbc;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.deadletter.Header;
import io.messagingfailure.internal.port.Replays;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.relay.OutgoingRecord;
import io.messagingfailure.internal.relay.SendError;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The tables as the package {@code operator} reaches them. A statement
 * names a table as {@code {inbox}}, and runs in the thread's transaction if it has one.
 */
public final class Tables {

    /** Longer than a frozen lane can keep its position locked, where the server limits that. */
    private static final Duration LOCK_WAIT = Dialect.SHORT_IDLE.plusSeconds(5);

    private final Database database;

    Tables(Database database) {
        this.database = database;
    }

    /** Makes a value of the current row. */
    @FunctionalInterface
    public interface Reader<T> {
        T read(ResultSet row) throws SQLException;
    }

    public <T> List<T> query(String statement, Reader<T> reader, @Nullable Object... arguments) {
        return database.sql().query(statement, reader::read, arguments);
    }

    public List<Long> queryLongs(String statement, @Nullable Object... arguments) {
        return database.sql().queryLongs(statement, arguments);
    }

    public int update(String statement, @Nullable Object... arguments) {
        return database.sql().update(statement, arguments);
    }

    /** Inserts one row, and returns its generated id. */
    public long insert(String statement, @Nullable Object... arguments) {
        return database.sql()
                .batchForIds(statement, List.of(Arrays.<@Nullable Object>asList(arguments)))
                .get(0);
    }

    /** Runs {@code work} in a transaction of its own. */
    public <T> T inTransaction(Supplier<T> work) {
        return database.beginOwn(LOCK_WAIT).complete(work);
    }

    /** Keeps the partition's lane and its calls from settling until the thread's transaction ends. */
    public void lockPosition(long partitionId) {
        database.dialect().lockPosition(partitionId);
    }

    /** Does what {@link Replays#dropQueued} does. The thread's transaction must have locked the position. */
    public boolean dropQueued(long partitionId, long actionId) {
        return ReplayTable.dropQueued(database, partitionId, actionId);
    }

    /** A condition that a row has a header, whose one parameter is the header's {@link #bytesOf}. */
    public String hasHeader() {
        return database.dialect().contains("headers");
    }

    public static byte[] bytesOf(Header header) {
        return HeaderBytes.encode(List.of(header));
    }

    /** Gives a handler a row if it has none, and returns the row's id. */
    public long handlerId(String group, String handler) {
        new HandlerTable(database).read(group, handler);
        return Hashes.handlerId(group, handler);
    }

    /** The same for the row in which an application says what a handler reads. Two may use one group and name. */
    public long announcementId(String group, String handler, String application) {
        long id = Hashes.announcementId(group, handler, application);
        new HandlerTable(database).read(id, group, handler);
        return id;
    }

    /** The id of the failure group with this root cause and frame. */
    public static String failureGroup(String rootCauseType, String frame) {
        return HexFormat.of().toHexDigits(Hashes.causeId(rootCauseType, frame));
    }

    /** Names a failure group in words. */
    public static String cause(String rootCauseType, String frame) {
        return frame.isEmpty() ? rootCauseType : rootCauseType + " at " + frame;
    }

    /** Reads the record of an inbox row or a dead letter. */
    public static Envelope envelope(ResultSet row) throws SQLException {
        return RecordColumns.envelope(row);
    }

    /** Reads the failure of a row, if it has one. */
    public static @Nullable Failure failure(ResultSet row) throws SQLException {
        return RecordColumns.failure(row);
    }

    /** Reads the record of an outbox row. */
    public static OutgoingRecord outgoing(ResultSet row) throws SQLException {
        return OutboxTable.record(row);
    }

    /** Reads why Kafka refused an outbox row. */
    public static SendError sendError(ResultSet row) throws SQLException {
        return OutboxTable.error(row);
    }

    /** Describes a failure to do {@code action} in words that are safe to show. */
    public static StoreException explain(String action, RuntimeException failure) {
        return SqlErrors.explain(action, failure);
    }
}
