package io.messagingfailure.internal.jdbc.operator;

import static java.time.Duration.ofSeconds;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.jdbc.Tables;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The handlers that exist: this application's, and those that another instance has announced lately.
 *
 * @param vanished the ids of the partitions that their topics no longer have, which no handler reads
 */
record Readers(List<HandlerInfo> all, Set<Long> vanished) {

    /** How long an announcement holds. */
    static final Duration LIFETIME = ofSeconds(30);

    /** What {@link #info} reads. */
    static final String COLUMNS = "handler, group_id, topics, topic_pattern, replay_overtaken";

    static Readers load(Tables tables, List<HandlerInfo> local, long announcedSince) {
        List<HandlerInfo> all = new ArrayList<>(local);
        tables
                .query(
                        "select " + COLUMNS + " from {handler} where seen_at >= ? order by handler",
                        Readers::info,
                        announcedSince)
                .stream()
                .filter(other -> local.stream()
                        .noneMatch(own ->
                                own.name().equals(other.name()) && own.group().equals(other.group())))
                .forEach(all::add);
        return new Readers(
                all, Set.copyOf(tables.queryLongs("select partition_id from {position} where vanished = true")));
    }

    /** Records that a handler exists, and what it reads. */
    static void announce(Tables tables, HandlerInfo handler, String application, long now) {
        long id = tables.announcementId(handler.group(), handler.name(), application);
        Pattern pattern = handler.topicPattern();
        tables.inTransaction(() -> tables.update(
                "update {handler} set topics = ?, topic_pattern = ?, replay_overtaken = ?, seen_at = ?, application = ? where handler_id = ?",
                String.join(",", handler.topics()),
                pattern == null ? null : pattern.pattern(),
                handler.replaysOvertaken(),
                now,
                application,
                id));
    }

    /** The handler that reads a topic in a group; this application's if there are several. */
    Optional<HandlerInfo> of(String group, String topic) {
        return all.stream()
                .filter(handler -> handler.group().equals(group) && handler.reads(topic))
                .findFirst();
    }

    boolean isOrphan(String group, String topic) {
        return of(group, topic).isEmpty();
    }

    /** Why nobody would run a replay in the partition, or null if somebody would. */
    @Nullable
    String orphanReason(long partitionId, String group, String topic) {
        if (isOrphan(group, topic)) {
            return "No running application has a handler that reads topic '" + topic + "' in group '" + group + "'.";
        }
        return vanished.contains(partitionId)
                ? "The partition of topic '" + topic + "' is gone. Add it to the topic again, or discard."
                : null;
    }

    static HandlerInfo info(ResultSet row) throws SQLException {
        String pattern = row.getString("topic_pattern");
        return new HandlerInfo(
                row.getString("handler"),
                row.getString("group_id"),
                pattern == null ? List.of(row.getString("topics").split(",")) : List.of(),
                pattern == null ? null : Pattern.compile(pattern),
                row.getBoolean("replay_overtaken"));
    }
}
