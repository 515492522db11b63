package io.messagingfailure.internal.jdbc;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One PostgreSQL statement for all rows, with an array for each column. Keys have a {@link KeyMatch} and not a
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

    /** An insert from a select list with no from clause. It adds its parameters to {@code arguments}. */
    static <T> String insertion(String table, Columns<T> columns, List<T> rows, List<@Nullable Object> arguments) {
        return "insert into " + table + " (" + columns.names() + ") select " + columns.selectList(rows, arguments);
    }

    @Override
    public <T> void update(Target target, Function<T, Long> key, Columns<T> columns, List<T> rows) {
        if (rows.isEmpty()) {
            return;
        }
        Columns<T> keyed = columns.with("row_key", target.keyType(), key::apply);
        KeyMatch match = KeyMatch.of(sql, target, rows.stream().map(key).toList());
        List<Object> arguments = new ArrayList<>(keyed.arrays(rows));
        Collections.addAll(arguments, match.arguments());
        match.sql()
                .update(
                        "update %s set %s from unnest(%s) as n(%s)%s and %s = n.row_key"
                                .formatted(
                                        target.table(),
                                        columns.assignmentsFrom("n"),
                                        keyed.arrayParameters(),
                                        keyed.names(),
                                        match.where(),
                                        target.key()),
                        arguments.toArray());
    }

    @Override
    public int assign(Target target, String assignment, List<Long> keys) {
        return change("update " + target.table() + " set " + assignment, target, keys);
    }

    @Override
    public void delete(Target target, List<?> keys) {
        change("delete from " + target.table(), target, keys);
    }

    @Override
    public <T> void replace(
            Target target, String primaryKey, List<Long> gone, List<Long> replaced, Columns<T> columns, List<T> rows) {
        if (rows.isEmpty()) {
            delete(target, gone);
            return;
        }
        Sql runner = sql;
        String start = "";
        List<@Nullable Object> arguments = new ArrayList<>();
        if (!gone.isEmpty()) {
            KeyMatch match = KeyMatch.of(sql, target, gone);
            runner = match.sql();
            start = "with gone as (delete from " + target.table() + match.where() + ") ";
            arguments.addAll(match.values());
        }
        String statement = start + insertion(target.table(), columns, rows, arguments) + " on conflict (" + primaryKey
                + ") do update set " + columns.assignmentsFrom("excluded");
        runner.update(statement, arguments.toArray());
    }

    @Override
    public <T> void deleteUnlessReplaced(
            Target target, List<T> rows, Function<T, Long> key, String stampColumn, Function<T, Long> stamp) {
        Object stamps = rows.stream().map(stamp).distinct().toArray(Long[]::new);
        delete(
                target.and(stampColumn + " = any(?::bigint[])", stamps),
                rows.stream().map(key).toList());
    }

    @Override
    public Set<Long> deleteExisting(Target target, List<Long> keys) {
        return new HashSet<>(query(
                "delete from " + target.table(), target, keys, "returning " + target.key(), row -> row.getLong(1)));
    }

    @Override
    public <T> List<T> select(String columns, Target target, List<?> keys, String suffix, Sql.Reader<T> reader) {
        return query("select " + columns + " from " + target.table(), target, keys, suffix, reader);
    }

    private int change(String start, Target target, List<?> keys) {
        if (keys.isEmpty()) {
            return 0;
        }
        KeyMatch match = KeyMatch.of(sql, target, keys);
        return match.sql().update(start + match.where(), match.arguments());
    }

    private <T> List<T> query(String start, Target target, List<?> keys, String suffix, Sql.Reader<T> reader) {
        if (keys.isEmpty()) {
            return List.of();
        }
        KeyMatch match = KeyMatch.of(sql, target, keys);
        return match.sql().query(start + match.where() + " " + suffix, reader, match.arguments());
    }
}
