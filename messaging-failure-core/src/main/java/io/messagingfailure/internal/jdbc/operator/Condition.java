package io.messagingfailure.internal.jdbc.operator;

import io.messagingfailure.deadletter.DeadLetterFilter;
import io.messagingfailure.deadletter.Header;
import io.messagingfailure.internal.jdbc.Tables;
import io.messagingfailure.internal.port.KeyHash;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A condition in SQL. Only numbers are written into it; keys and names are arguments. */
record Condition(String sql, List<Object> values) {

    /**
     * The state of a row of the dead letters: DEAD, or that of its replay. It is no join, whose plan can be quadratic
     * while the statistics say that nothing is being replayed.
     */
    static final String STATE = "coalesce((select state from {replay} where dead_letter_id = id), 'DEAD')";

    static final Condition NONE = new Condition("1 = 0", List.of());

    static final Condition ANY = new Condition("1 = 1", List.of());

    static Condition ofHeader(Tables tables, @Nullable Header header) {
        return header == null ? ANY : new Condition(tables.hasHeader(), List.of(Tables.bytesOf(header)));
    }

    static Condition ofIds(List<Long> ids) {
        return new Condition("id " + Access.in(ids), List.of());
    }

    /** The dead letters of these kinds that meet the filter's other conditions. */
    static Condition of(List<Kind> kinds, DeadLetterFilter filter) {
        StringBuilder sql = new StringBuilder(
                kinds.isEmpty()
                        ? "1 = 0"
                        : "kind_id " + Access.in(kinds.stream().map(Kind::id).toList()));
        if (filter.from() != null) {
            sql.append(" and failed_at >= ").append(filter.from().toEpochMilli());
        }
        if (filter.to() != null) {
            sql.append(" and failed_at < ").append(filter.to().toEpochMilli());
        }
        if (filter.overtaken() != null) {
            sql.append(filter.overtaken() ? " and (" : " and not (")
                    .append(Overtaken.IS)
                    .append(")");
        }
        byte[] key = filter.key();
        return key == null
                ? new Condition(sql.toString(), List.of())
                : new Condition(sql + " and key_hash = " + KeyHash.of(key) + " and record_key = ?", List.of(key));
    }

    static List<Kind> kinds(Tables tables, Scope scope, DeadLetterFilter filter) {
        return Kind.all(tables).stream()
                .filter(kind -> scope.sees(kind.group(), kind.topic()) && kind.matches(filter))
                .toList();
    }

    Condition and(Condition other) {
        return other.equals(ANY)
                ? this
                : new Condition(
                        sql + " and " + other.sql,
                        Stream.concat(values.stream(), other.values.stream()).toList());
    }

    Object[] arguments() {
        return values.toArray();
    }
}
