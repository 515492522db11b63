package io.messagingfailure.internal.jdbc.operator;

import io.messagingfailure.internal.jdbc.Tables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Deletes the failed keys of a partition once they have no dead letter left. It needs the partition's lock. */
record FailedKeys(Tables tables, long partitionId) {

    private record Row(long keyHash, long firstSeq, long lastSeq) {}

    /**
     * Looks only at the keys that have lost their last dead letter. Deletions go in sequence order, so that is once for
     * each key, however many it had.
     */
    void followDeletion(List<Long> keyHashes, Set<Long> deletedWinners) {
        if (keyHashes.isEmpty()) {
            return;
        }
        List<Row> rows = tables
                .query(
                        "select key_hash, first_seq, last_seq from {failed_key} " + where(keyHashes),
                        row -> new Row(row.getLong(1), row.getLong(2), row.getLong(3)))
                .stream()
                .filter(row -> deletedWinners.contains(row.lastSeq()))
                .toList();
        Map<Long, Long> newest = newestLeft(
                rows.stream().filter(row -> row.firstSeq() < row.lastSeq()).toList());
        List<Long> unused = new ArrayList<>();
        for (Row row : rows) {
            Long last = newest.get(row.keyHash());
            if (last == null || last < row.firstSeq()) {
                unused.add(row.keyHash());
            } else {
                tables.update("update {failed_key} set last_seq = ? " + where(List.of(row.keyHash())), last);
            }
        }
        if (!unused.isEmpty()) {
            tables.update("delete from {failed_key} " + where(unused));
        }
    }

    /** By key. The inbox is read first, so that a row which moves to the dead letters meanwhile is not missed. */
    private Map<Long, Long> newestLeft(List<Row> rows) {
        Map<Long, Long> newest = new HashMap<>();
        if (!rows.isEmpty()) {
            String ofKeys = where(rows.stream().map(Row::keyHash).toList());
            for (String source : List.of("{inbox} " + ofKeys + " and state = 'FAILED'", "{dead_letter} " + ofKeys)) {
                tables.query(
                                "select key_hash, max(seq) from " + source + " and seq = winner_seq group by key_hash",
                                row -> Map.entry(row.getLong(1), row.getLong(2)))
                        .forEach(left -> newest.merge(left.getKey(), left.getValue(), Math::max));
            }
        }
        return newest;
    }

    private String where(List<Long> keyHashes) {
        return "where partition_id = " + partitionId + " and key_hash " + Access.in(keyHashes);
    }
}
