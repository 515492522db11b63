package io.messagingfailure.internal.jdbc;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Columns to write, each with the way to take its value from a {@code T}. */
final class Columns<T> {

    /** A column's type as PostgreSQL names it, and the array that carries its values. */
    enum Type {
        BIGINT(Long[]::new),
        INTEGER(Integer[]::new),
        BOOLEAN(Boolean[]::new),
        TEXT(String[]::new),
        BYTEA(byte[][]::new);

        @SuppressWarnings("ImmutableEnumChecker") // An array's constructor has no state.
        private final IntFunction<@Nullable Object[]> array;

        private final String arrayParameter = "?::" + name() + "[]";

        Type(IntFunction<@Nullable Object[]> array) {
            this.array = array;
        }

        String arrayParameter() {
            return arrayParameter;
        }

        <V> Object array(List<V> rows, Value<V> value) {
            @Nullable Object[] values = array.apply(rows.size());
            for (int i = 0; i < values.length; i++) {
                values[i] = value.of(rows.get(i));
            }
            return values;
        }
    }

    /** Takes a column's value from a row. */
    @FunctionalInterface
    interface Value<V> {
        @Nullable
        Object of(V row);
    }

    /** @param part the part of the row that the value is taken from, or null if it is not of a part */
    private record Column<V>(
            String name,
            Type type,
            Value<V> value,
            @Nullable Value<V> part) {}

    /** Fewer rows gain little, and would have the server prepare a statement for every mix of columns. */
    private static final int MANY_ROWS = 32;

    private final List<Column<T>> columns;
    private final String names;

    Columns() {
        this(List.of());
    }

    private Columns(List<Column<T>> columns) {
        this.columns = columns;
        this.names = join(Column::name);
    }

    Columns<T> with(String name, Type type, Value<T> value) {
        return with(new Column<>(name, type, value, null));
    }

    private Columns<T> with(Column<T> column) {
        List<Column<T>> longer = new ArrayList<>(columns);
        longer.add(column);
        return new Columns<>(longer);
    }

    /** Adds the columns of a part of the row, which are all null where the row lacks that part. */
    <P> Columns<T> with(Columns<P> others, Function<T, @Nullable P> part) {
        Columns<T> result = this;
        Value<T> ofRow = part::apply;
        for (Column<P> column : others.columns) {
            Value<T> value = row -> {
                P found = part.apply(row);
                return found == null ? null : column.value().of(found);
            };
            result = result.with(new Column<>(column.name(), column.type(), value, ofRow));
        }
        return result;
    }

    String names() {
        return names;
    }

    String placeholders() {
        return Sql.placeholders(columns.size());
    }

    String assignments() {
        return join(column -> column.name() + " = ?");
    }

    String assignmentsFrom(String alias) {
        return join(column -> column.name() + " = " + alias + "." + column.name());
    }

    String arrayParameters() {
        return join(column -> column.type().arrayParameter());
    }

    /** One row's values, followed by {@code more}. */
    List<@Nullable Object> values(T row, @Nullable Object... more) {
        List<@Nullable Object> values = new ArrayList<>();
        columns.forEach(column -> values.add(column.value().of(row)));
        Collections.addAll(values, more);
        return values;
    }

    /**
     * A PostgreSQL select list that yields the rows, and adds its parameters to {@code arguments}. A column that is the
     * same in many rows, as most are, is sent once.
     */
    String selectList(List<T> rows, List<@Nullable Object> arguments) {
        List<String> parts = new ArrayList<>();
        boolean unnests = false;
        Map<Value<T>, Boolean> constantParts = new HashMap<>();
        for (Column<T> column : columns) {
            Object first = column.value().of(rows.get(0));
            boolean constant = rows.size() >= MANY_ROWS
                    && ((column.part() != null
                                    && constantParts.computeIfAbsent(column.part(), part -> isConstant(rows, part)))
                            || isConstant(rows, column.value()));
            // One array at least must give the number of rows.
            boolean once = constant && (unnests || parts.size() < columns.size() - 1);
            parts.add(
                    once
                            ? "?::" + column.type().name()
                            : "unnest(" + column.type().arrayParameter() + ")");
            arguments.add(once ? first : column.type().array(rows, column.value()));
            unnests |= !once;
        }
        return String.join(", ", parts);
    }

    private static <T> boolean isConstant(List<T> rows, Value<T> value) {
        Object first = value.of(rows.get(0));
        for (T row : rows) {
            if (!Objects.deepEquals(first, value.of(row))) {
                return false;
            }
        }
        return true;
    }

    /** One array for each column. */
    List<Object> arrays(List<T> rows) {
        return columns.stream()
                .map(column -> column.type().array(rows, column.value()))
                .toList();
    }

    private String join(Function<Column<T>, String> part) {
        return columns.stream().map(part).collect(Collectors.joining(", "));
    }
}
