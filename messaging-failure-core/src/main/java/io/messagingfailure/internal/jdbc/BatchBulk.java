package io.messagingfailure.internal.jdbc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** JDBC batches in which each statement names one whole primary key, so that InnoDB locks that row and no range. */
record BatchBulk(Sql sql) implements Bulk {

    private static final int KEYS_PER_QUERY = 500;

    @Override
    public <T> void insert(String table, Columns<T> columns, List<T> rows) {
        batch(insertion(table, columns), rows, columns::values);
    }

    @Override
    public <T> List<Long> insertForIds(String table, Columns<T> columns, List<T> rows) {
        return rows.isEmpty()
                ? List.of()
                : sql.batchForIds(
                        insertion(table, columns),
                        rows.stream().map(columns::values).toList());
    }

    @Override
    public <T> void insertTogether(String table, Columns<T> columns, List<T> rows) {
        sql.update(
                insertion(table, columns) + (", (" + columns.placeholders() + ")").repeat(rows.size() - 1),
                rows.stream().flatMap(row -> columns.values(row).stream()).toArray());
    }

    private static String insertion(String table, Columns<?> columns) {
        return "insert into %s (%s) values (%s)".formatted(table, columns.names(), columns.placeholders());
    }

    @Override
    public <T> void update(Target target, Function<T, Long> key, Columns<T> columns, List<T> rows) {
        batch(
                "update " + target.table() + " set " + columns.assignments() + target.where("= ?"),
                rows,
                row -> columns.values(row, target.argumentsAnd(key.apply(row))));
    }

    @Override
    public int assign(Target target, String assignment, List<Long> keys) {
        return each("update " + target.table() + " set " + assignment, target, keys)
                .size();
    }

    @Override
    public void delete(Target target, List<?> keys) {
        batch(
                "delete from " + target.table() + target.where("= ?"),
                List.<Object>copyOf(keys),
                key -> Arrays.<@Nullable Object>asList(target.argumentsAnd(key)));
    }

    @Override
    public <T> void replace(
            Target target, String primaryKey, List<Long> gone, List<Long> replaced, Columns<T> columns, List<T> rows) {
        delete(target, Stream.concat(gone.stream(), replaced.stream()).sorted().toList());
        insert(target.table(), columns, rows);
    }

    @Override
    public <T> void deleteUnlessReplaced(
            Target target, List<T> rows, Function<T, Long> key, String stampColumn, Function<T, Long> stamp) {
        batch(
                "delete from " + target.table() + target.where("= ? and " + stampColumn + " = ?"),
                rows,
                row -> Arrays.<@Nullable Object>asList(target.argumentsAnd(key.apply(row), stamp.apply(row))));
    }

    @Override
    public Set<Long> deleteExisting(Target target, List<Long> keys) {
        return each("delete from " + target.table(), target, keys);
    }

    @Override
    public <T> List<T> select(String columns, Target target, List<?> keys, String suffix, Sql.Reader<T> reader) {
        List<T> found = new ArrayList<>();
        for (int from = 0; from < keys.size(); from += KEYS_PER_QUERY) {
            List<?> chunk = keys.subList(from, Math.min(from + KEYS_PER_QUERY, keys.size()));
            String where = target.where("in (" + Sql.placeholders(chunk.size()) + ") ");
            found.addAll(sql.query(
                    "select " + columns + " from " + target.table() + where + suffix,
                    reader,
                    target.argumentsAnd(chunk.toArray())));
        }
        return found;
    }

    private <T> void batch(String statement, List<T> rows, Function<T, List<@Nullable Object>> values) {
        if (!rows.isEmpty()) {
            sql.batch(statement, rows.stream().map(values).toList());
        }
    }

    /** Runs the statement for one key at a time, and returns the keys for which it found a row. */
    private Set<Long> each(String statement, Target target, List<Long> keys) {
        Set<Long> found = new HashSet<>();
        for (Long key : keys) {
            if (sql.update(statement + target.where("= ?"), target.argumentsAnd(key)) == 1) {
                found.add(key);
            }
        }
        return found;
    }
}
