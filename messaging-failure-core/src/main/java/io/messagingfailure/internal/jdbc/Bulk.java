package io.messagingfailure.internal.jdbc;

import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Statements on many rows. An empty list costs none. Callers bound the bytes of rows that they write. */
sealed interface Bulk permits ArrayBulk, BatchBulk {

    <T> void insert(String table, Columns<T> columns, List<T> rows);

    /** Inserts up to some thousands of rows in one statement, whatever the driver makes of a batch. */
    default <T> void insertTogether(String table, Columns<T> columns, List<T> rows) {
        insert(table, columns, rows);
    }

    /** Returns the generated ids in the order of the rows. */
    <T> List<Long> insertForIds(String table, Columns<T> columns, List<T> rows);

    <T> void update(Target target, Function<T, Long> key, Columns<T> columns, List<T> rows);

    /** Applies a constant assignment that changes each row, and returns how many it found. */
    int assign(Target target, String assignment, List<Long> keys);

    void delete(Target target, List<?> keys);

    /** Deletes the rows, but not one that has taken the key of one and has a stamp that none of them has. */
    <T> void deleteUnlessReplaced(
            Target target, List<T> rows, Function<T, Long> key, String stampColumn, Function<T, Long> stamp);

    /** Returns the keys of the rows that this call deleted. */
    Set<Long> deleteExisting(Target target, List<Long> keys);

    /** Reads the rows that exist; {@code suffix} follows the where clause. */
    <T> List<T> select(String columns, Target target, List<?> keys, String suffix, Sql.Reader<T> reader);

    /**
     * Deletes the rows of {@code gone}, and writes {@code rows}.
     *
     * @param primaryKey the names of its columns
     * @param replaced the keys of those among {@code rows} that may be there already
     */
    <T> void replace(
            Target target, String primaryKey, List<Long> gone, List<Long> replaced, Columns<T> columns, List<T> rows);
}
