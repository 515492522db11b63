package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.Columns.Type.BIGINT;

import io.messagingfailure.internal.port.FailedKey;
import io.messagingfailure.internal.port.Partition;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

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

    void apply(Bulk bulk, FailedKey.Changes changes) {
        List<FailedKey> written = Stream.concat(changes.replaced().stream(), changes.inserted().stream())
                .toList();
        Stream.concat(changes.deleted().stream(), written.stream())
                .map(FailedKey::partition)
                .distinct()
                .sorted()
                .forEach(partition -> bulk.replace(
                        rowsOf(partition),
                        "partition_id, key_hash",
                        hashes(partition, changes.deleted()),
                        hashes(partition, changes.replaced()),
                        columns,
                        in(partition, written).toList()));
    }

    private static List<Long> hashes(Partition partition, List<FailedKey> rows) {
        return in(partition, rows).map(FailedKey::keyHash).sorted().toList();
    }

    private static Stream<FailedKey> in(Partition partition, List<FailedKey> rows) {
        return rows.stream().filter(row -> row.partition().equals(partition));
    }

    private Target rowsOf(Partition partition) {
        return Target.of("{failed_key}", "key_hash", BIGINT).and("partition_id = ?", partitionIds.of(partition));
    }
}
