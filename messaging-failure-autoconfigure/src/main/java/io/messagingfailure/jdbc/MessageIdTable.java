package io.messagingfailure.jdbc;

import static io.messagingfailure.jdbc.Columns.Type.BIGINT;
import static io.messagingfailure.jdbc.Columns.Type.BYTEA;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The ids of handled messages. An expired id counts as seen until it is deleted. */
record MessageIdTable(Database database) {

    private static final Target BY_ID = Target.of("{message_id}", "id", BYTEA);

    /** Needs a transaction. It inserts in key order, so that two lanes with the same ids do not deadlock. */
    void remember(String group, List<String> ids, long expiresAt) {
        List<byte[]> keys = ids.stream()
                .map(id -> Hashes.messageId(group, id))
                .sorted(Arrays::compareUnsigned)
                .toList();
        Columns<byte[]> columns =
                new Columns<byte[]>().with("id", BYTEA, key -> key).with("expires_at", BIGINT, key -> expiresAt);
        database.bulk().insert(BY_ID.table(), columns, keys);
    }

    Set<String> seen(String group, Collection<String> ids) {
        Map<ByteBuffer, String> byKey = new HashMap<>();
        List<byte[]> keys = new ArrayList<>();
        for (String id : ids) {
            byte[] key = Hashes.messageId(group, id);
            byKey.put(ByteBuffer.wrap(key), id);
            keys.add(key);
        }
        return new HashSet<>(database.bulk()
                .select("id", BY_ID, keys, "", row -> requireNonNull(byKey.get(ByteBuffer.wrap(row.getBytes(1))))));
    }

    int forget(long now, int limit) {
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
