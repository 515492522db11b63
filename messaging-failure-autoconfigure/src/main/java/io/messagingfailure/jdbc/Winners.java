package io.messagingfailure.jdbc;

import io.messagingfailure.engine.port.InboxRow;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * Reads the first winners of a partition, each with the rows that it superseded. A row whose winner is not in the same
 * state is left out, since it must not go on alone.
 *
 * @param state the state of the rows, which is a literal in the statements so that a partial index serves them
 */
record Winners(Sql sql, String table, String state, String columns, Sql.Reader<InboxRow> reader) {

    private record Group(long winnerSeq, long bytes, boolean hasWinner) {}

    List<InboxRow> read(long partitionId, long afterSeq, int maxRows, long maxBytes) {
        NavigableSet<Long> chosen = choose(partitionId, afterSeq, Math.max(1, maxRows), maxBytes);
        if (chosen.isEmpty()) {
            return List.of();
        }
        String query = "select %s from %s where state = '%s' and partition_id = ? and winner_seq between ? and ?"
                .formatted(columns, table, state);
        return sql.query(query, reader, partitionId, chosen.first(), chosen.last()).stream()
                .filter(row -> chosen.contains(row.winnerSeq()))
                .sorted(Comparator.comparingLong(InboxRow::seq))
                .toList();
    }

    private NavigableSet<Long> choose(long partitionId, long afterSeq, int maxRows, long maxBytes) {
        NavigableSet<Long> chosen = new TreeSet<>();
        long bytes = 0;
        List<Group> page = groups(partitionId, afterSeq, maxRows);
        while (true) {
            for (Group group : page.stream().filter(Group::hasWinner).toList()) {
                bytes += group.bytes();
                if (bytes > maxBytes && !chosen.isEmpty()) {
                    return chosen;
                }
                chosen.add(group.winnerSeq());
                if (chosen.size() == maxRows) {
                    return chosen;
                }
            }
            if (page.size() < maxRows) {
                return chosen;
            }
            page = groups(partitionId, page.get(page.size() - 1).winnerSeq(), maxRows);
        }
    }

    /** With a {@code having} clause PostgreSQL would expect few groups, and read all rows to return the first. */
    private List<Group> groups(long partitionId, long afterSeq, int limit) {
        String query = """
                select winner_seq, sum(size), max(case when seq = winner_seq then 1 else 0 end) from %s
                where state = '%s' and partition_id = ? and winner_seq > ?
                group by winner_seq order by winner_seq limit ?
                """.formatted(table, state);
        return sql.query(
                query,
                row -> new Group(row.getLong(1), row.getLong(2), row.getInt(3) == 1),
                partitionId,
                afterSeq,
                limit);
    }
}
