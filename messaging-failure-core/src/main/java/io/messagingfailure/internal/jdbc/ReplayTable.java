package io.messagingfailure.internal.jdbc;

import io.messagingfailure.internal.port.InboxRow;
import io.messagingfailure.internal.port.Partition;
import io.messagingfailure.internal.port.ReplayRun;
import io.messagingfailure.internal.port.Replays;
import java.time.Clock;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * The {@link Replays} of one consumer group. A run is an audit row.
 *
 * @param raiseRevision tells the group's lanes to look again
 */
record ReplayTable(
        Database database, PartitionIds partitionIds, DeadLetterTable deadLetters, Clock clock, Runnable raiseRevision)
        implements Replays {

    private static final int DROP_CHUNK = 2_000;

    @Override
    public List<Long> queuedRuns(Partition partition) {
        return own(() -> database.sql()
                .queryLongs(
                        "select distinct action_id from {replay} where state = 'QUEUED' and partition_id = ? order by action_id",
                        partitionIds.of(partition)));
    }

    @Override
    public ReplayRun read(long run) {
        return own(() -> database.sql()
                        .query(
                                "select per_second, paced_until, may_stop, stopped, tried, tried_in_vain from {audit} where id = ?",
                                row -> new ReplayRun(
                                        run,
                                        row.getInt(1),
                                        row.getLong(2),
                                        row.getBoolean(3),
                                        row.getString(4) != null,
                                        row.getLong(5),
                                        row.getLong(6)),
                                run))
                .stream()
                .findFirst()
                .orElse(ReplayRun.unsteered(run));
    }

    @Override
    public List<InboxRow> queued(Partition partition, Collection<Long> runs, int maxRows, long maxBytes) {
        String ofRuns =
                runs.stream().map(String::valueOf).collect(Collectors.joining(", ", " and action_id in (", ")"));
        return own(() -> deadLetters.queued(partition, ofRuns, maxRows, maxBytes, clock.millis()));
    }

    @Override
    public Map<Long, Long> runsOf(Collection<Long> deadLetterIds) {
        return own(() -> deadLetters.actionsOf(deadLetterIds));
    }

    @Override
    public void bypassed(long run, String summary) {
        own(() -> database.sql().update("update {audit} set bypassed = ? where id = ?", summary, run));
    }

    @Override
    public void count(long run, int tried, int failed) {
        own(() -> database.sql()
                .update(
                        "update {audit} set tried = tried + ?, tried_in_vain = tried_in_vain + ?, bypassed = null where id = ?",
                        tried,
                        failed,
                        run));
    }

    @Override
    public boolean pace(long run, long now, long until) {
        return own(() -> database.sql()
                        .update(
                                "update {audit} set paced_until = ? where id = ? and paced_until <= ?",
                                until,
                                run,
                                now))
                == 1;
    }

    @Override
    public void stop(long run) {
        own(() ->
                database.sql().update("update {audit} set stopped = 'FAILING' where id = ? and stopped is null", run));
        raiseRevision.run();
    }

    @Override
    public boolean dropQueued(Partition partition, long run) {
        long id = partitionIds.of(partition);
        return own(() -> {
            database.dialect().lockPosition(id);
            return dropQueued(database, id, run);
        });
    }

    /**
     * It goes from the end, so that a lane never finds a later dead letter of a key queued without the earlier ones. It
     * needs a transaction that has locked the position.
     */
    static boolean dropQueued(Database database, long partitionId, long run) {
        String queued = "from {replay} where state = 'QUEUED' and partition_id = %s and action_id = %s"
                .formatted(partitionId, run);
        database.dialect().readInIndexOrder();
        List<Long> winners = database.sql()
                .queryLongs("select winner_seq " + queued + " order by winner_seq desc limit " + DROP_CHUNK);
        if (winners.isEmpty()) {
            return false;
        }
        int dropped =
                database.sql().update("delete " + queued + " and winner_seq >= " + winners.get(winners.size() - 1));
        database.sql().update("update {audit} set cancelled = cancelled + ? where id = ?", dropped, run);
        return true;
    }

    @Override
    public Map<Long, Boolean> withdrawn(Partition partition) {
        Map<Long, Boolean> rows = new TreeMap<>();
        own(() -> database.sql()
                        .query(
                                """
                select * from (select seq, (select stopped from {audit} where id = action_id) as stopped from {replay}
                               where state = 'TAKEN' and partition_id = ?) taken
                where stopped is not null
                """,
                                row -> Map.entry(
                                        row.getLong(1), row.getString(2).equals("CANCELLED")),
                                partitionIds.of(partition)))
                .forEach(row -> rows.put(row.getKey(), row.getValue()));
        return rows;
    }

    /** A locked table must not hold up the lane. */
    private <T> T own(Supplier<T> work) {
        return SqlErrors.attempt("read or steer the replays", () -> database.withoutWaiting(work));
    }
}
