package io.messagingfailure.internal.jdbc.operator;

import io.messagingfailure.internal.jdbc.Tables;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * Changes the dead letters of one partition, by winner, so that coalesced ones stay together.
 *
 * <p>Every change first locks the partition's position, as a lane's settlement does. Operators, purges and the lane
 * therefore take turns, and cannot deadlock over the rows.
 */
record PartitionRows(Tables tables, long id, String group) {

    /** Winners, with both ends included. */
    record Range(long first, long last) {}

    <T> T locked(Supplier<T> work) {
        return tables.inTransaction(() -> {
            tables.lockPosition(id);
            return work.get();
        });
    }

    /**
     * Cuts the winners from {@code first} to {@code last} into ranges in which about {@code size} rows meet the
     * condition. Asked each time for the next rows, PostgreSQL may read and sort all the rest for every chunk.
     */
    List<Range> split(Condition condition, long first, long last, int size) {
        String query = """
                select winner_seq from (select winner_seq, row_number() over (order by winner_seq) as place
                    from {dead_letter} where partition_id = %s and winner_seq between %s and %s and %s) numbered
                where mod(place, %s) = 0
                """.formatted(id, first, last, condition.sql(), size);
        SortedSet<Long> ends = new TreeSet<>(tables.queryLongs(query, condition.arguments()));
        ends.add(last);
        List<Range> ranges = new ArrayList<>();
        long start = first;
        for (long end : ends) {
            ranges.add(new Range(start, end));
            start = end + 1;
        }
        return ranges;
    }

    /** The first winners in the range of which a row has the state and meets the condition. */
    List<Long> winners(String state, Condition condition, Range range, boolean skipOvertaken, long limit) {
        String query = "select winner_seq from " + selected(state, condition, range)
                + (skipOvertaken ? " where " + Overtaken.rows(id, "g.winner_seq") + " = 0" : "");
        return tables.queryLongs(query, condition.arguments()).stream()
                .sorted()
                .limit(limit)
                .toList();
    }

    /** How many dead letters a replay passes over as overtaken, coalesced ones included. */
    long countOvertaken(Condition condition, Range range) {
        if (!mayHaveOvertaken(condition, range)) {
            return 0;
        }
        String query = "select sum(%s) from %s"
                .formatted(Overtaken.rows(id, "g.winner_seq"), selected("DEAD", condition, range));
        return tables.queryLongs(query, condition.arguments()).get(0);
    }

    /** Asks only about the oldest dead letter of each key, which is far less work than asking about all. */
    private boolean mayHaveOvertaken(Condition condition, Range range) {
        String query = """
                select count(*) from
                    (select key_hash, min(winner_seq) as oldest, max(winner_seq - seq) as coalesced from {dead_letter}
                     where partition_id = %1$s and winner_seq between %2$s and %3$s and %4$s group by key_hash) k
                where k.coalesced > 0 or (k.key_hash is not null and (select 1 from {failed_key} f
                    where f.partition_id = %1$s and f.key_hash = k.key_hash and f.first_seq <= k.oldest) is null)
                """.formatted(id, range.first(), range.last(), condition.sql());
        return tables.queryLongs(query, condition.arguments()).get(0) > 0;
    }

    private String selected(String state, Condition condition, Range range) {
        return """
                (select distinct winner_seq from {dead_letter}
                 where partition_id = %s and winner_seq between %s and %s and %s and %s = '%s') g
                """.formatted(id, range.first(), range.last(), condition.sql(), Condition.STATE, state);
    }

    long count(String state, List<Long> winners) {
        return tables.queryLongs("select count(*) from {dead_letter} " + where(state, winners))
                .get(0);
    }

    int queue(List<Long> winners, long actionId, boolean includeOvertaken) {
        return tables.update("""
                insert into {replay} (dead_letter_id, partition_id, seq, winner_seq, action_id, size, state, include_overtaken)
                select id, partition_id, seq, winner_seq, %s, size, 'QUEUED', %s from {dead_letter} %s
                """.formatted(actionId, includeOvertaken, where("DEAD", winners)));
    }

    /**
     * Deletes those that hold no key and of which every row failed before the cutoff. The checks are separate
     * statements, since a join of the table with itself can take quadratic time when its statistics are old.
     */
    int purge(List<Long> winners, long cutoff) {
        Set<Long> expired = new HashSet<>(tables.queryLongs("select winner_seq from {dead_letter} "
                + where("DEAD", winners) + " group by winner_seq having max(failed_at) < " + cutoff));
        tables.queryLongs("select seq from {inbox} where partition_id = ? and seq " + Access.in(winners), id)
                .forEach(expired::remove);
        return expired.isEmpty() ? 0 : delete("DEAD", List.copyOf(expired));
    }

    /** A delete that asked for the state itself would have InnoDB lock replays, in the opposite order to a lane. */
    private int delete(String state, List<Long> winners) {
        List<Long> ids = ids(state, winners);
        if (ids.isEmpty()) {
            return 0;
        }
        String rows = "from {dead_letter} where id " + Access.in(ids);
        List<Long> keys = tables.queryLongs("select distinct key_hash " + rows + " and key_hash is not null");
        int deleted = tables.update("delete " + rows);
        new FailedKeys(tables, id).followDeletion(keys, Set.copyOf(winners));
        return deleted;
    }

    private List<Long> ids(String state, List<Long> winners) {
        return tables.queryLongs("select id from {dead_letter} " + where(state, winners));
    }

    void recordDiscard(String state, List<Long> winners, long actionId, long now) {
        tables.update("""
                insert into {history} (dead_letter_id, partition_id, at, action, action_id)
                select id, partition_id, %s, 'DISCARDED', %s from {dead_letter} %s
                """.formatted(now, actionId, where(state, winners)));
    }

    /** Deletes the rows with what they have in the inbox, and counts those being replayed as cancelled. */
    int discard(String state, List<Long> winners) {
        if (state.equals("TAKEN")) {
            takeFromLane(winners);
        }
        int deleted = delete(state, winners);
        tables.update(
                "delete from {inbox} where partition_id = ? and state = 'HELD' and seq " + Access.in(winners), id);
        if (!state.equals("DEAD")) {
            cancelReplays(state, winners);
        }
        return deleted;
    }

    private void cancelReplays(String state, List<Long> winners) {
        String replays = "from {replay} where state = '%s' and %s".formatted(state, of(winners));
        List<Map.Entry<Long, Long>> cancelled = tables.query(
                "select action_id, count(*) " + replays + " group by action_id order by action_id",
                row -> Map.entry(row.getLong(1), row.getLong(2)));
        tables.update("delete " + replays);
        cancelled.forEach(replay -> new Audit(tables).addCancelled(replay.getKey(), replay.getValue()));
    }

    /** A lane that still owns the partition has these inbox rows in its index, so it is fenced and must claim again. */
    private void takeFromLane(List<Long> winners) {
        tables.update("update {position} set owner = null, fence = fence + 1 where partition_id = ?", id);
        List<Long> ids = ids("TAKEN", winners);
        if (!ids.isEmpty()) {
            tables.update("delete from {inbox} where partition_id = ? and dead_letter_id " + Access.in(ids), id);
        }
    }

    /** Tells the group's lanes to look again. It takes the handlers' rows in order, as others may at the same time. */
    void raiseRevision() {
        for (long handler :
                tables.queryLongs("select handler_id from {handler} where group_id = ? order by handler_id", group)) {
            tables.update("update {handler} set revision = revision + 1 where handler_id = ?", handler);
        }
    }

    private String where(String state, List<Long> winners) {
        return "where %s = '%s' and %s".formatted(Condition.STATE, state, of(winners));
    }

    /** The range keeps the statement on a short stretch of the index, whatever the planner makes of the list. */
    private String of(List<Long> winners) {
        SortedSet<Long> all = new TreeSet<>(winners);
        String range = "partition_id = %s and winner_seq between %s and %s".formatted(id, all.first(), all.last());
        boolean gapless = all.last() - all.first() + 1 == all.size();
        return gapless ? range : range + " and winner_seq " + Access.in(winners);
    }
}
