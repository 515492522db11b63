package io.messagingfailure.jdbc;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One PostgreSQL statement for all rows, with an array for each column. Keys are matched with {@code any} and not by a
 * join alone, whose plan can be quadratic on a table that was empty when it was last analyzed.
 */
record ArrayBulk(Sql sql) implements Bulk {

    @Override
    public <T> void insert(String table, Columns<T> columns, List<T> rows) {
        if (!rows.isEmpty()) {
            List<@Nullable Object> arguments = new ArrayList<>();
            String statement = insertion(table, columns, rows, arguments);
            sql.update(statement, arguments.toArray());
        }
    }

    @Override
    public <T> List<Long> insertForIds(String table, Columns<T> columns, List<T> rows) {
        if (rows.isEmpty()) {
            return List.of();
        }
        List<@Nullable Object> arguments = new ArrayList<>();
        String statement = insertion(table, columns, rows, arguments) + " returning id";
        return sql.queryLongs(statement, arguments.toArray());
    }

    private static <T> String insertion(
            String table, Columns<T> columns, List<T> rows, List<@Nullable Object> arguments) {
        return "insert into %s (%s) select %s".formatted(table, columns.names(), columns.selectList(rows, arguments));
    }

    @Override
    public <T> void update(Target target, Function<T, Long> key, Columns<T> columns, List<T> rows) {
        if (rows.isEmpty()) {
            return;
        }
        Columns<T> keyed = columns.with("row_key", target.keyType(), key::apply);
        List<Object> arguments = new ArrayList<>(keyed.arrays(rows));
        Collections.addAll(arguments, arguments(target, rows.stream().map(key).toList()));
        sql.update(
                "update %s set %s from unnest(%s) as n(%s)%s and %s = n.row_key"
                        .formatted(
                                target.table(),
                                columns.assignmentsFrom("n"),
                                keyed.arrayParameters(),
                                keyed.names(),
                                where(target),
                                target.key()),
                arguments.toArray());
    }

    @Override
    public int assign(Target target, String assignment, List<Long> keys) {
        return keys.isEmpty()
                ? 0
                : sql.update(
                        "update " + target.table() + " set " + assignment + where(target), arguments(target, keys));
    }

    @Override
    public void delete(Target target, List<?> keys) {
        if (!keys.isEmpty()) {
            sql.update("delete from " + target.table() + where(target), arguments(target, keys));
        }
    }

    @Override
    public Set<Long> deleteExisting(Target target, List<Long> keys) {
        String statement = "delete from " + target.table() + where(target) + " returning " + target.key();
        return keys.isEmpty() ? Set.of() : new HashSet<>(sql.queryLongs(statement, arguments(target, keys)));
    }

    @Override
    public <T> List<T> select(String columns, Target target, List<?> keys, String suffix, Sql.Reader<T> reader) {
        String statement = "select " + columns + " from " + target.table() + where(target) + " " + suffix;
        return keys.isEmpty() ? List.of() : sql.query(statement, reader, arguments(target, keys));
    }

    private static String where(Target target) {
        return target.where("= any(" + target.keyType().arrayParameter() + ")");
    }

    private static Object[] arguments(Target target, List<?> keys) {
        return target.argumentsAnd(target.keyType().array(List.<Object>copyOf(keys), key -> key));
    }
}
