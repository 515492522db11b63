package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.Columns.Type.BIGINT;
import static io.messagingfailure.internal.jdbc.Columns.Type.BYTEA;

import io.messagingfailure.internal.port.MessageId;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The ids of the messages that one consumer group has handled. An expired id counts as seen until it is deleted. */
final class MessageIdTable {

    private static final Target BY_ID = Target.of("{message_id}", "id", BYTEA);

    private final Database database;
    private final MessageId groupId;

    MessageIdTable(Database database, String group) {
        this.database = database;
        this.groupId = MessageId.of(group);
    }

    /**
     * Needs a transaction. It inserts in key order, so that two lanes with the same ids do not deadlock.
     *
     * @return false if another lane was first with one of them
     */
    boolean remember(Bulk bulk, List<MessageId> ids, long expiresAt) {
        Columns<byte[]> columns =
                new Columns<byte[]>().with("id", BYTEA, key -> key).with("expires_at", BIGINT, key -> expiresAt);
        try {
            bulk.insert(BY_ID.table(), columns, keys(ids));
            return true;
        } catch (RuntimeException e) {
            if (SqlErrors.isDuplicate(e)) {
                return false;
            }
            throw e;
        }
    }

    Set<MessageId> seen(Collection<MessageId> ids) {
        return new HashSet<>(
                database.bulk().select("id", BY_ID, keys(ids), "", row -> mix(MessageId.of(row.getBytes(1)))));
    }

    private List<byte[]> keys(Collection<MessageId> ids) {
        return ids.stream().map(this::mix).sorted().map(MessageId::bytes).toList();
    }

    /** Makes the group's key of an id, and the id of such a key. */
    private MessageId mix(MessageId id) {
        return new MessageId(id.high() ^ groupId.high(), id.low() ^ groupId.low());
    }

    /** Deletes expired ids of any group. */
    static int forget(Database database, long now, int limit) {
        return database.inTransaction(() -> {
            List<byte[]> expired = database.sql().query("""
                            select id from {message_id} where expires_at <= ?
                            order by expires_at limit ? for update skip locked
                            """, row -> row.getBytes(1), now, limit);
            database.bulk().delete(BY_ID, expired);
            return expired.size();
        });
    }
}
