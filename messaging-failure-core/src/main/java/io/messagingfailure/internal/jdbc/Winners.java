package io.messagingfailure.internal.jdbc;

import java.util.ArrayList;
import java.util.List;

/**
 * Chooses the first winners of a partition, each with the rows that it superseded. A row whose winner is not in the
 * same state is left out, since it must not go on alone.
 *
 * @param condition SQL for the rows, such as their state
 * @param key the column by which the caller reads the rows
 */
record Winners(Sql sql, String table, String condition, String key) {

    private record Row(long key, long seq, long winnerSeq, long size) {}

    private static final class Group {
        final long winnerSeq;
        final List<Long> keys = new ArrayList<>(1);
        long bytes;
        boolean hasWinner;

        Group(long winnerSeq) {
            this.winnerSeq = winnerSeq;
        }
    }

    /** The keys of the chosen rows. */
    List<Long> choose(long partitionId, long afterSeq, int maxWinners, long maxBytes) {
        List<Long> keys = new ArrayList<>();
        int winners = 0;
        long bytes = 0;
        int pageSize = Math.max(1, maxWinners) + 1;
        for (long after = afterSeq; ; ) {
            List<Row> page = select(partitionId, "> ? order by winner_seq limit " + pageSize, after);
            boolean more = page.size() == pageSize;
            for (Group group : more ? wholeGroups(partitionId, groups(page)) : groups(page)) {
                after = group.winnerSeq;
                if (group.hasWinner) {
                    bytes += group.bytes;
                    if (bytes > maxBytes && winners > 0) {
                        return keys;
                    }
                    keys.addAll(group.keys);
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
    private List<Group> wholeGroups(long partitionId, List<Group> page) {
        return page.size() == 1
                ? groups(select(partitionId, "= ?", page.get(0).winnerSeq))
                : page.subList(0, page.size() - 1);
    }

    private static List<Group> groups(List<Row> inOrder) {
        List<Group> groups = new ArrayList<>();
        Group group = null;
        for (Row row : inOrder) {
            if (group == null || group.winnerSeq != row.winnerSeq()) {
                group = new Group(row.winnerSeq());
                groups.add(group);
            }
            group.keys.add(row.key());
            group.bytes += row.size();
            group.hasWinner |= row.seq() == row.winnerSeq();
        }
        return groups;
    }

    private List<Row> select(long partitionId, String comparison, long winnerSeq) {
        return sql.query(
                "select %s, seq, winner_seq, size from %s where %s and partition_id = ? and winner_seq %s"
                        .formatted(key, table, condition, comparison),
                row -> new Row(row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4)),
                partitionId,
                winnerSeq);
    }
}
