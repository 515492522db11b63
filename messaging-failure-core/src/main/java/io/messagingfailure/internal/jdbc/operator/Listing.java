package io.messagingfailure.internal.jdbc.operator;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.deadletter.DeadLetterDetail;
import io.messagingfailure.deadletter.DeadLetterFilter;
import io.messagingfailure.deadletter.DeadLetterSummary;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.HistoryEntry;
import io.messagingfailure.deadletter.Page;
import io.messagingfailure.deadletter.ReplayState;
import io.messagingfailure.internal.jdbc.Tables;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads dead letters, by the page or singly. */
record Listing(Tables tables, Scope scope, Readers readers) {

    private static final String SUMMARY = """
            id, handler, group_id, topic, partition_no, record_offset, size, failed_at, exception_type,
            root_cause_type, frame, attempts, replays, %s as state, seq, winner_seq, %s as overtaken
            """.formatted(Condition.STATE, Overtaken.IS);

    private static final Comparator<DeadLetterSummary> LATEST_FIRST = Comparator.comparing(DeadLetterSummary::failedAt)
            .thenComparingLong(DeadLetterSummary::id)
            .reversed();

    private static final Pattern CURSOR = Pattern.compile("(-?\\d{1,18})_(\\d{1,18})");

    /** The index gives each kind in order, so a page is the best of each kind's first rows. A key has its own index. */
    Page<DeadLetterSummary> page(DeadLetterFilter filter, Condition also, @Nullable String after, int size) {
        String rest = after == null ? "" : rest(after);
        List<Kind> kinds = Condition.kinds(tables, scope, filter).stream()
                .sorted(Comparator.comparingLong(Kind::lastSeen).reversed())
                .toList();
        List<DeadLetterSummary> best = List.of();
        if (filter.key() != null) {
            best = read(Condition.of(kinds, filter).and(also), rest, "", size + 1);
        } else {
            for (Kind kind : kinds) {
                if (best.size() > size
                        && kind.lastSeen() < best.get(size).failedAt().toEpochMilli()) {
                    break;
                }
                List<DeadLetterSummary> more =
                        read(Condition.of(List.of(kind), filter).and(also), rest, "kind_id desc,", size + 1);
                best = Stream.concat(best.stream(), more.stream())
                        .sorted(LATEST_FIRST)
                        .limit(size + 1L)
                        .toList();
            }
        }
        if (best.size() <= size) {
            return new Page<>(best, null);
        }
        DeadLetterSummary last = best.get(size - 1);
        return new Page<>(best.subList(0, size), last.failedAt().toEpochMilli() + "_" + last.id());
    }

    private static String rest(String after) {
        Matcher cursor = CURSOR.matcher(after);
        if (!cursor.matches()) {
            throw Access.badCursor();
        }
        return "and failed_at <= %1$s and (failed_at < %1$s or id < %2$s)".formatted(cursor.group(1), cursor.group(2));
    }

    private List<DeadLetterSummary> read(Condition condition, String rest, String firstOrder, int limit) {
        String query = "select %s from {dead_letter} where %s %s order by %s failed_at desc, id desc limit %s"
                .formatted(SUMMARY, condition.sql(), rest, firstOrder, limit);
        return tables.query(query, this::summary, condition.arguments());
    }

    DeadLetterDetail show(long id) {
        List<HistoryEntry> history = new History(tables, scope).of(id);
        List<DeadLetterDetail> found = tables.query(
                """
                select {dead_letter}.*, %s as state, %s as overtaken,
                    (select count(*) from {inbox} i
                     where i.partition_id = {dead_letter}.partition_id and i.seq = {dead_letter}.winner_seq
                         and i.state = 'HELD') as stubs
                from {dead_letter} where id = ?
                """.formatted(Condition.STATE, Overtaken.IS),
                row -> {
                    Envelope envelope = Tables.envelope(row);
                    return new DeadLetterDetail(
                            summary(row),
                            envelope,
                            original(envelope, history),
                            requireNonNull(Tables.failure(row)),
                            row.getLong("stubs") > 0,
                            history);
                },
                id);
        return found.stream().findFirst().orElseThrow(() -> Access.noDeadLetter(id));
    }

    private static @Nullable Envelope original(Envelope envelope, List<HistoryEntry> history) {
        for (HistoryEntry entry : history) {
            if (entry instanceof HistoryEntry.Edited edit) {
                return envelope.withValue(edit.previousValue());
            }
        }
        return null;
    }

    private DeadLetterSummary summary(ResultSet row) throws SQLException {
        String state = row.getString("state");
        return new DeadLetterSummary(
                row.getLong("id"),
                row.getString("handler"),
                row.getString("group_id"),
                row.getString("topic"),
                row.getInt("partition_no"),
                row.getLong("record_offset"),
                row.getInt("size"),
                Instant.ofEpochMilli(row.getLong("failed_at")),
                row.getString("exception_type"),
                row.getString("root_cause_type"),
                row.getString("frame"),
                Tables.failureGroup(row.getString("root_cause_type"), row.getString("frame")),
                row.getInt("attempts"),
                row.getInt("replays"),
                state.equals("TAKEN") ? ReplayState.RETRYING : ReplayState.valueOf(state),
                row.getLong("seq") != row.getLong("winner_seq"),
                readers.isOrphan(row.getString("group_id"), row.getString("topic")),
                row.getBoolean("overtaken"));
    }
}
