package io.messagingfailure.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionDefinition;

/** Checks the tables at start-up, and creates those that are missing from the dialect's script. */
final class Schema {

    private static final long VERSION = 2;
    private static final int ATTEMPTS = 8;

    private static final Pattern PREFIX = Pattern.compile("[A-Za-z_]\\w{0,29}");
    private static final Pattern SCHEMA = Pattern.compile("[A-Za-z_]\\w{0,62}");
    private static final Pattern TABLE = Pattern.compile("create table if not exists messaging_(\\w+)");
    private static final Pattern NAME = Pattern.compile("(index if not exists )?messaging_(\\w+)");

    private final Database database;
    private final JdbcSettings settings;
    private final ClassPathResource resource;
    private final String script;

    Schema(Database database, JdbcSettings settings) {
        this.database = database;
        this.settings = settings;
        this.resource = new ClassPathResource(database.dialect().script(), Schema.class);
        try {
            this.script = resource.getContentAsString(UTF_8).replaceAll("(?m)^--.*", "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The names become part of statements, so only plain identifiers pass. */
    static void checkNames(JdbcSettings settings) {
        checkName(PREFIX, "table-prefix", settings.tablePrefix(), 30);
        if (settings.schema() != null) {
            checkName(SCHEMA, "schema", settings.schema(), 63);
        }
    }

    private static void checkName(Pattern legal, String property, String name, int maxLength) {
        if (!legal.matcher(name).matches()) {
            throw new StoreSetupException(
                    "messaging.jdbc." + property + " is '" + name + "', which is not a plain SQL name.",
                    "Use 1 to " + maxLength + " ASCII letters, digits and underscores, and no digit first.");
        }
    }

    /** Instances that start together get in one another's way, so a failed creation is followed by a fresh look. */
    void ensure() {
        begin().rollback();
        RuntimeException failure = null;
        for (int attempt = 0; ; attempt++) {
            List<String> missing = missing();
            if (missing.isEmpty()) {
                return;
            }
            if (!settings.initializeSchema()) {
                throw incomplete(missing, "messaging.jdbc.initialize-schema is 'never'", null);
            }
            if (failure != null && (attempt >= ATTEMPTS || SqlErrors.isDenied(failure))) {
                throw incomplete(missing, "creating them failed (" + SqlErrors.summary(failure) + ")", failure);
            }
            try {
                begin().complete(this::create);
                failure = new IllegalStateException("The script ran, but the tables cannot be read");
            } catch (DataAccessException e) {
                failure = e;
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(25L * (attempt + 1)));
            }
        }
    }

    /** Deletes every row but the version's, and returns how many. */
    int erase() {
        return TABLE.matcher(script)
                .results()
                .map(table -> table.group(1))
                .filter(table -> !table.equals("schema"))
                .mapToInt(table -> database.sql().update("delete from {" + table + "}"))
                .sum();
    }

    private BoundTransaction begin() {
        return BoundTransaction.begin(database, TransactionDefinition.ISOLATION_DEFAULT, transaction -> {});
    }

    private List<String> missing() {
        boolean versioned = isVersioned();
        List<String> missing = TABLE.matcher(script)
                .results()
                .map(table -> table.group(1))
                .filter(table -> read("select 1 from {" + table + "} where 1 = 0") == null)
                .map(table -> settings.qualifiedPrefix() + table)
                .toList();
        return missing.isEmpty() && !versioned
                ? List.of("the row of " + settings.qualifiedPrefix() + "schema")
                : missing;
    }

    private boolean isVersioned() {
        List<Long> versions = read("select version from {schema} order by version desc");
        if (versions == null || versions.isEmpty()) {
            return false;
        }
        if (versions.get(0) != VERSION) {
            throw new StoreSetupException(
                    "The tables have schema version " + versions.get(0) + ", but this release of messaging-failure"
                            + " needs version " + VERSION + ".",
                    "Run the release that matches the tables, or choose other tables with messaging.jdbc.table-prefix.");
        }
        return true;
    }

    /** Returns null if the table is not there for this user. */
    private @Nullable List<Long> read(String query) {
        try {
            return database.sql().queryLongs(query);
        } catch (DataAccessException e) {
            if (SqlErrors.isMissingTable(e) || SqlErrors.isDenied(e)) {
                return null;
            }
            throw e;
        }
    }

    private boolean create() {
        String named = NAME.matcher(script)
                .replaceAll(name -> name.group(1) == null ? "{$2}" : "$1" + settings.tablePrefix() + "$2");
        Pattern.compile(";")
                .splitAsStream(named)
                .filter(part -> !part.isBlank())
                .forEach(database.sql()::execute);
        return true;
    }

    private StoreSetupException incomplete(List<String> missing, String reason, @Nullable Throwable cause) {
        return new StoreSetupException(
                "The store's tables are missing or cannot be read: " + String.join(", ", missing) + "; and " + reason
                        + ".",
                "Run the script " + resource.getPath() + " from the messaging-failure-autoconfigure jar, for example"
                        + " as a Flyway migration, with '" + settings.qualifiedPrefix() + "' as the tables' prefix,"
                        + " and grant the user select, insert, update and delete on them. Or set"
                        + " messaging.jdbc.initialize-schema=always for a user who may create tables"
                        + (settings.schema() == null
                                ? "."
                                : " in the schema " + settings.schema() + ", which must exist."),
                cause);
    }
}
