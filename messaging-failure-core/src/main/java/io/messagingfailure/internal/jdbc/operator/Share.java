package io.messagingfailure.internal.jdbc.operator;

import io.messagingfailure.internal.jdbc.Tables;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The selected dead letters of one partition that are in one state.
 *
 * @param first no winner among them is lower
 * @param last no winner among them is higher
 */
record Share(long partitionId, String group, String topic, String state, long count, long first, long last) {

    /** One statement, so that the parts add up. Asking every row for its state would take far longer. */
    private static final String COUNT = """
            select partition_id, min(group_id) as group_id, min(topic) as topic, min(partition_no) as partition_no,
                'ANY' as state, count(*), min(winner_seq), max(winner_seq)
            from {dead_letter} where %1$s group by partition_id
            union all
            select partition_id, '', '', 0, state, count(*), min(winner_seq), max(winner_seq) from {replay}
            where (select case when %1$s then 1 else 0 end from {dead_letter} where id = dead_letter_id) = 1
            group by partition_id, state
            order by topic, partition_no
            """;

    /** Those being replayed come first, since a discard races the lane for them. */
    static List<Share> all(Tables tables, Condition condition) {
        List<Share> counted = tables.query(
                COUNT.formatted(condition.sql()),
                row -> new Share(
                        row.getLong(1),
                        row.getString(2),
                        row.getString(3),
                        row.getString(5),
                        row.getLong(6),
                        row.getLong(7),
                        row.getLong(8)),
                Stream.concat(condition.values().stream(), condition.values().stream())
                        .toArray());
        Map<Long, List<Share>> replays = counted.stream()
                .filter(share -> !share.state.equals("ANY"))
                .collect(Collectors.groupingBy(Share::partitionId));
        return counted.stream()
                .filter(share -> share.state.equals("ANY"))
                .flatMap(whole -> whole.split(replays.getOrDefault(whole.partitionId, List.of())))
                .sorted(Comparator.comparing(Share::state).reversed())
                .toList();
    }

    private Stream<Share> split(List<Share> replays) {
        long dead = count - replays.stream().mapToLong(Share::count).sum();
        return Stream.concat(
                        replays.stream().map(part -> part(part.state, part.count, part.first, part.last)),
                        Stream.of(part("DEAD", dead, first, last)))
                .filter(part -> part.count > 0);
    }

    private Share part(String inState, long rows, long from, long to) {
        return new Share(partitionId, group, topic, inState, rows, from, to);
    }
}
