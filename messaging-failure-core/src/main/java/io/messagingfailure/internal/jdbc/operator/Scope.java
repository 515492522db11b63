package io.messagingfailure.internal.jdbc.operator;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.jdbc.Tables;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that this application's operators can read and change: those of its handlers' consumer groups, and of the
 * groups that its settings name. It never guesses that another group used to be its own, since an application that is
 * merely down looks the same.
 *
 * @param local this application's handlers
 * @param named the groups of {@code messaging.visible-groups}
 * @param announced every handler on record, the one that ran last first
 */
record Scope(String application, List<HandlerInfo> local, List<String> named, List<Announced> announced) {

    private static final String EVERY_GROUP = "*";

    record Announced(HandlerInfo handler, @Nullable String application) {}

    static Scope load(Tables tables, String application, List<HandlerInfo> local, List<String> named) {
        List<Announced> announced = tables.query(
                "select " + Readers.COLUMNS
                        + ", application from {handler} where seen_at is not null order by seen_at desc",
                row -> new Announced(Readers.info(row), row.getString("application")));
        return new Scope(application, local, named, announced);
    }

    boolean sees(String group, String topic) {
        if (named.contains(EVERY_GROUP) || named.contains(group)) {
            return true;
        }
        List<HandlerInfo> own =
                local.stream().filter(handler -> handler.group().equals(group)).toList();
        return !own.isEmpty() && (own.stream().anyMatch(handler -> handler.reads(topic)) || !isAnothers(group, topic));
    }

    /** Applications can share a group, and then only their names tell whose a topic is. */
    private boolean isAnothers(String group, String topic) {
        return announced.stream()
                .filter(last ->
                        last.handler().group().equals(group) && last.handler().reads(topic))
                .findFirst()
                .filter(last -> !application.equals(last.application()))
                .isPresent();
    }

    /** The rows of the audit trail that it sees. Those without a group are only for whoever sees every group. */
    Condition auditRows() {
        if (named.contains(EVERY_GROUP)) {
            return new Condition("1 = 1", List.of());
        }
        List<String> groups = groups();
        return groups.isEmpty()
                ? Condition.NONE
                : new Condition(
                        "group_id in (" + String.join(", ", Collections.nCopies(groups.size(), "?")) + ")",
                        List.copyOf(groups));
    }

    /** The group under which the audit trail keeps an action on these groups, so that this application sees it. */
    @Nullable
    String auditGroup(Set<String> affected) {
        return affected.size() == 1
                ? affected.iterator().next()
                : groups().stream()
                        .filter(group -> affected.isEmpty() || affected.contains(group))
                        .findFirst()
                        .orElse(null);
    }

    private List<String> groups() {
        return Stream.concat(local.stream().map(HandlerInfo::group).sorted(), named.stream())
                .filter(group -> !group.equals(EVERY_GROUP))
                .distinct()
                .toList();
    }
}
