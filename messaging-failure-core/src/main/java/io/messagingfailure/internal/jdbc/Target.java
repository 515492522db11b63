package io.messagingfailure.internal.jdbc;

import java.util.List;
import java.util.stream.Stream;

/**
 * Rows of a table that are picked by a list of keys.
 *
 * @param key the column that, together with the condition, makes up the primary key
 * @param condition what else the rows must meet
 * @param arguments the condition's arguments
 */
record Target(String table, String key, Columns.Type keyType, String condition, List<Object> arguments) {

    static Target of(String table, String key, Columns.Type keyType) {
        return new Target(table, key, keyType, "1 = 1", List.of());
    }

    Target and(String more, Object... moreArguments) {
        return new Target(table, key, keyType, condition + " and " + more, List.of(argumentsAnd(moreArguments)));
    }

    /** The where clause, in which {@code comparison} follows the key. */
    String where(String comparison) {
        return " where " + condition + " and " + key + " " + comparison;
    }

    Object[] argumentsAnd(Object... more) {
        return Stream.concat(arguments.stream(), Stream.of(more)).toArray();
    }
}
