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

    private record Group(long winnerSeq, long bytes) {}

    List<InboxRow> read(long partitionId, long afterSeq, int maxRows, long maxBytes) {
        List<Group> groups = sql.query(
                """
                select winner_seq, sum(size) from %s
                where state = '%s' and partition_id = ? and winner_seq > ?
                group by winner_seq
                having max(case when seq = winner_seq then 1 else 0 end) = 1
                order by winner_seq limit ?
                """.formatted(table, state),
                row -> new Group(row.getLong(1), row.getLong(2)),
                partitionId,
                afterSeq,
                Math.max(1, maxRows));
        NavigableSet<Long> chosen = new TreeSet<>();
        long bytes = 0;
        for (Group group : groups) {
            bytes += group.bytes();
            if (bytes > maxBytes && !chosen.isEmpty()) {
                break;
            }
            chosen.add(group.winnerSeq());
        }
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
}
