package io.messagingfailure.internal.jdbc.operator;

import io.messagingfailure.deadletter.DeadLetterFilter;
import io.messagingfailure.internal.jdbc.Tables;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What many dead letters have in common. Each row carries the hash of its kind, so one narrow index on that and the
 * time serves every count and every filter by name, and the write path needs no index for each of them.
 *
 * @param lastSeen the latest failure of this kind
 */
record Kind(
        long id,
        String group,
        String handler,
        String topic,
        String exceptionType,
        String rootCauseType,
        String frame,
        long lastSeen) {

    private static final String NEXT = """
            select kind_id, group_id, handler, topic, exception_type, root_cause_type, frame, failed_at
            from {dead_letter} where kind_id <= ? order by kind_id desc, failed_at desc limit 1
            """;

    /** Finds the kinds by stepping through the index, with one query for each. */
    static List<Kind> all(Tables tables) {
        List<Kind> kinds = new ArrayList<>();
        List<Kind> next = tables.query(NEXT, Kind::read, Long.MAX_VALUE);
        while (!next.isEmpty()) {
            Kind kind = next.get(0);
            kinds.add(kind);
            next = kind.id() == Long.MIN_VALUE ? List.of() : tables.query(NEXT, Kind::read, kind.id() - 1);
        }
        return kinds;
    }

    String failureGroup() {
        return Tables.failureGroup(rootCauseType, frame);
    }

    boolean matches(DeadLetterFilter filter) {
        return allows(filter.handler(), handler)
                && allows(filter.topic(), topic)
                && (isClass(filter.exception(), exceptionType) || isClass(filter.exception(), rootCauseType))
                && allows(filter.failureGroup(), failureGroup());
    }

    /** People copy a class's name from wherever they read it, and that is often without its package. */
    private static boolean isClass(@Nullable String wanted, String type) {
        return allows(wanted, type) || type.endsWith("." + wanted) || type.endsWith("$" + wanted);
    }

    private static boolean allows(@Nullable String wanted, String actual) {
        return wanted == null || wanted.equals(actual);
    }

    private static Kind read(ResultSet row) throws SQLException {
        return new Kind(
                row.getLong("kind_id"),
                row.getString("group_id"),
                row.getString("handler"),
                row.getString("topic"),
                row.getString("exception_type"),
                row.getString("root_cause_type"),
                row.getString("frame"),
                row.getLong("failed_at"));
    }
}
