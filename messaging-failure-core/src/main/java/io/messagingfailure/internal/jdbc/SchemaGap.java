package io.messagingfailure.internal.jdbc;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the tables lack, and the scripts that supply it.
 *
 * @param version the version that the tables record, if they do
 * @param missing the tables that cannot be read, apart from those that an upgrade will add
 */
record SchemaGap(@Nullable Long version, List<String> missing, Script creation, List<Script> upgrades) {

    /** @param absent the tables of the current version that cannot be read */
    static SchemaGap of(Dialect dialect, Script creation, @Nullable Long version, List<String> absent) {
        // Tables without a version are what a crash left of their creation, which an older release may have begun.
        long from = version != null ? version : absent.containsAll(creation.tables()) ? Schema.VERSION : 1;
        List<Script> upgrades = LongStream.range(from, Schema.VERSION)
                .mapToObj(step -> Script.upgrading(dialect, step))
                .toList();
        List<String> missing = new ArrayList<>(absent);
        upgrades.forEach(upgrade -> missing.removeAll(upgrade.tables()));
        return new SchemaGap(version, missing, creation, upgrades);
    }

    boolean isClosed() {
        return !needsCreation() && !isOutdated();
    }

    /** Whether instances of an older release may be working on the tables. */
    boolean isOutdated() {
        return version != null && version < Schema.VERSION;
    }

    private boolean needsCreation() {
        return version == null || !missing.isEmpty();
    }

    /** The version is recorded last, so that the next start finishes what a crash interrupts. */
    List<String> statements(JdbcSettings settings) {
        List<String> create = creation.statements(settings);
        int last = create.size() - 1;
        List<String> statements = new ArrayList<>(needsCreation() ? create.subList(0, last) : List.of());
        upgrades.forEach(upgrade -> statements.addAll(upgrade.statements(settings)));
        statements.add(create.get(last));
        return statements;
    }

    /** Says what is wrong, as a sentence without its end. */
    String describe(JdbcSettings settings) {
        String prefix = settings.qualifiedPrefix();
        if (isOutdated()) {
            return "The tables " + prefix + "* have schema version " + version
                    + ", but this release of messaging-failure needs version " + Schema.VERSION;
        }
        return "The store's tables are missing or cannot be read: "
                + (missing.isEmpty()
                        ? "the row of " + prefix + "schema"
                        : missing.stream().map(prefix::concat).collect(Collectors.joining(", ")));
    }

    /** Says how to close the gap by hand. */
    String remedy(JdbcSettings settings) {
        String scripts = Stream.concat(
                        needsCreation() ? Stream.of(creation) : Stream.empty(),
                        isOutdated() ? upgrades.stream() : Stream.empty())
                .map(Script::path)
                .collect(Collectors.joining(" and then "));
        return "Run the script " + scripts + " from the messaging-failure-core jar, for example as a Flyway"
                + " migration, with '" + settings.qualifiedPrefix() + "' as the tables' prefix, and grant the user"
                + " select, insert, update and delete on all of them. Or set messaging.jdbc.initialize-schema=always"
                + " for a user who may create and alter tables"
                + (settings.schema() == null ? "." : " in the schema " + settings.schema() + ", which must exist.");
    }
}
