package io.messagingfailure.jdbc;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Chooses the first winners of a partition, each with the rows that it superseded. A row whose winner is not in the
 * same state is left out, since it must not go on alone.
 *
 * @param key the column by which the caller reads the rows
 */
record Winners(Sql sql, String table, String state, String key) {

    private record Row(long key, long seq, long winnerSeq, long size) {}

    /** The keys of the chosen rows. */
    List<Long> choose(long partitionId, long afterSeq, int maxWinners, long maxBytes) {
        List<Long> keys = new ArrayList<>();
        int winners = 0;
        long bytes = 0;
        int pageSize = Math.max(1, maxWinners) + 1;
        for (long after = afterSeq; ; ) {
            List<Row> page = select(partitionId, "> ? order by winner_seq limit " + pageSize, after);
            boolean more = page.size() == pageSize;
            for (List<Row> group : wholeGroups(partitionId, page, more)) {
                after = group.get(0).winnerSeq();
                if (group.stream().anyMatch(row -> row.seq() == row.winnerSeq())) {
                    bytes += group.stream().mapToLong(Row::size).sum();
                    if (bytes > maxBytes && winners > 0) {
                        return keys;
                    }
                    group.forEach(row -> keys.add(row.key()));
                    if (++winners >= maxWinners) {
                        return keys;
                    }
                }
            }
            if (!more) {
                return keys;
            }
        }
    }

    /** A full page may end inside a group, which is then left for the next page unless it is the only one. */
    private Collection<List<Row>> wholeGroups(long partitionId, List<Row> page, boolean full) {
        NavigableMap<Long, List<Row>> groups = byWinner(page);
        if (!full) {
            return groups.values();
        }
        return groups.size() == 1
                ? byWinner(select(partitionId, "= ?", groups.lastKey())).values()
                : groups.headMap(groups.lastKey()).values();
    }

    private static NavigableMap<Long, List<Row>> byWinner(List<Row> rows) {
        return rows.stream().collect(Collectors.groupingBy(Row::winnerSeq, TreeMap::new, Collectors.toList()));
    }

    private List<Row> select(long partitionId, String comparison, long winnerSeq) {
        return sql.query(
                "select %s, seq, winner_seq, size from %s where state = '%s' and partition_id = ? and winner_seq %s"
                        .formatted(key, table, state, comparison),
                row -> new Row(row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4)),
                partitionId,
                winnerSeq);
    }
}
