package io.messagingfailure.internal.jdbc;

import org.jspecify.annotations.Nullable;

/**
 * Where the tables are, and what may be done at start-up.
 *
 * @param tablePrefix the start of every table's name
 * @param schema the schema that holds the tables, or null for the connection's default
 * @param initializeSchema whether missing tables are created, and older ones upgraded
 * @param allowInMemory whether a database that can lose commits when the process ends is accepted
 */
public record JdbcSettings(
        String tablePrefix,
        @Nullable String schema,
        boolean initializeSchema,
        boolean allowInMemory,
        ConnectionLimits limits) {

    public JdbcSettings(String tablePrefix, @Nullable String schema, boolean initializeSchema, boolean allowInMemory) {
        this(tablePrefix, schema, initializeSchema, allowInMemory, ConnectionLimits.of(null));
    }

    /** What precedes a table's own name in a statement. */
    String qualifiedPrefix() {
        return schema == null ? tablePrefix : schema + "." + tablePrefix;
    }
}
