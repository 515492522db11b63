package io.messagingfailure.jdbc;

import static io.messagingfailure.jdbc.Columns.Type.BIGINT;

import io.messagingfailure.engine.port.FailedKey;
import io.messagingfailure.engine.port.Partition;
import java.util.Collection;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The failed keys of one consumer group. Writes need a transaction. */
final class FailedKeyTable {

    static final int SCAN_PAGE = 20_000;

    private final Database database;
    private final PartitionIds partitionIds;
    private final Columns<FailedKey> columns;

    FailedKeyTable(Database database, PartitionIds partitionIds) {
        this.database = database;
        this.partitionIds = partitionIds;
        this.columns = new Columns<FailedKey>()
                .with("partition_id", BIGINT, row -> partitionIds.of(row.partition()))
                .with("key_hash", BIGINT, FailedKey::keyHash)
                .with("first_seq", BIGINT, FailedKey::firstSeq)
                .with("last_seq", BIGINT, FailedKey::lastSeq);
    }

    /** A page of hashes in order, from {@code first} on. */
    List<Long> hashesFrom(Partition partition, long first) {
        return database.sql()
                .queryLongs(
                        "select key_hash from {failed_key} where partition_id = ? and key_hash >= ? order by key_hash limit "
                                + SCAN_PAGE,
                        partitionIds.of(partition),
                        first);
    }

    List<FailedKey> read(Partition partition, Collection<Long> keyHashes) {
        return database.bulk()
                .select(
                        "key_hash, first_seq, last_seq",
                        rowsOf(partition),
                        keyHashes.stream().sorted().toList(),
                        "",
                        row -> new FailedKey(partition, row.getLong(1), row.getLong(2), row.getLong(3)));
    }

    void apply(FailedKey.Changes changes) {
        changes.deleted().stream()
                .collect(Collectors.groupingBy(FailedKey::partition, TreeMap::new, Collectors.toList()))
                .forEach((partition, rows) -> database.bulk()
                        .delete(
                                rowsOf(partition),
                                rows.stream().map(FailedKey::keyHash).sorted().toList()));
        database.bulk().insert("{failed_key}", columns, changes.inserted());
    }

    private Target rowsOf(Partition partition) {
        return Target.of("{failed_key}", "key_hash", BIGINT).and("partition_id = ?", partitionIds.of(partition));
    }
}
