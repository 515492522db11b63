package io.messagingfailure.jdbc.operator;

import io.messagingfailure.engine.runtime.HandlerInfo;
import io.messagingfailure.jdbc.Tables;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The consumer groups whose rows this application's operators can read and change. An application without handlers is
 * a console for all the others, and sees every group.
 *
 * @param own the groups of this application's handlers
 * @param foreign the other groups that are being announced, or that another application announced last
 */
record Scope(List<String> own, List<String> foreign) {

    private record Announced(
            String group, long at, @Nullable String application) {}

    static Scope load(Tables tables, List<HandlerInfo> local, String application, long now) {
        List<String> own =
                local.stream().map(HandlerInfo::group).distinct().sorted().toList();
        if (own.isEmpty()) {
            return new Scope(own, List.of());
        }
        Map<String, Announced> latest = new TreeMap<>();
        tables.query(
                        "select group_id, seen_at, application from {handler} where seen_at is not null order by seen_at",
                        row -> new Announced(row.getString(1), row.getLong(2), row.getString(3)))
                .forEach(announced -> latest.put(announced.group(), announced));
        long liveSince = now - Readers.LIFETIME.toMillis();
        return new Scope(
                own,
                latest.values().stream()
                        .filter(last -> last.at() >= liveSince || !application.equals(last.application()))
                        .map(Announced::group)
                        .filter(group -> !own.contains(group))
                        .toList());
    }

    boolean sees(String group) {
        return !foreign.contains(group);
    }

    /** The rows that it sees, of a table with a {@code group_id}. Only a console sees those that have none. */
    Condition condition() {
        return own.isEmpty()
                ? new Condition("1 = 1", List.of())
                : new Condition(
                        "group_id is not null" + " and group_id <> ?".repeat(foreign.size()), List.copyOf(foreign));
    }

    /** The group under which the audit trail keeps an action on these groups; null for a console's on several or none. */
    @Nullable
    String auditGroup(Set<String> affected) {
        if (affected.size() == 1) {
            return affected.iterator().next();
        }
        return own.isEmpty() ? null : own.get(0);
    }
}
