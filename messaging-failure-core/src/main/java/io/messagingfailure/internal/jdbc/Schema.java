package io.messagingfailure.internal.jdbc;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionDefinition;

/** Checks the tables at start-up, creates those that are missing, and upgrades those of an older version. */
final class Schema {

    static final long VERSION = 2;

    /** How long a start waits for other instances and transactions to let go of the tables. */
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private static final Log log = LogFactory.getLog(Schema.class);

    /**
     * Everybody who needs a table queues behind a statement that waits to alter it, so that wait is short. It is below
     * PostgreSQL's deadlock timeout too, so the upgrade gives way before a working instance has to.
     */
    private static final Duration LOCK_WAIT = Duration.ofMillis(500);

    private static final Duration PAUSE_AFTER_LOCK_WAIT = Duration.ofSeconds(1);
    private static final Duration PAUSE = Duration.ofMillis(100);
    private static final int MAX_FAILURES = 8;

    private static final Pattern PREFIX = Pattern.compile("[A-Za-z_]\\w{0,29}");
    private static final Pattern SCHEMA = Pattern.compile("[A-Za-z_]\\w{0,62}");

    private final Database database;
    private final JdbcSettings settings;
    private final Script creation;

    Schema(Database database, JdbcSettings settings) {
        this.database = database;
        this.settings = settings;
        this.creation = Script.creating(database.dialect());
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

    /** Instances that start together get in one another's way, so every attempt is followed by a fresh look. */
    void ensure(boolean mayUpgrade, Duration patience) {
        BoundTransaction.begin(
                        database,
                        TransactionDefinition.ISOLATION_DEFAULT,
                        new Lease(database, Turns.NONE, on -> Session.UNTOUCHED))
                .rollback();
        long deadline = System.nanoTime() + patience.toNanos();
        int failures = 0;
        RuntimeException failure = null;
        for (SchemaGap gap = look(); !gap.isClosed(); gap = look()) {
            requireAllowed(gap, mayUpgrade);
            if (failure != null && (failures > MAX_FAILURES || SqlErrors.isDenied(failure))) {
                String work = gap.isOutdated() ? "upgrading" : "creating";
                String reason = SqlErrors.isReadOnly(failure)
                        ? "the database is read-only"
                        : work + " them failed (" + SqlErrors.summary(failure) + ")";
                throw refusal(gap, reason, failure);
            }
            if (System.nanoTime() - deadline > 0) {
                throw new StoreSetupException(
                        gap.describe(settings) + "; and others kept them locked for " + patience.toSeconds() + " s.",
                        "End the transaction that uses them, such as a backup or a forgotten session, and start again.");
            }
            try {
                if (close(gap)) {
                    failure = new IllegalStateException("The script ran, but the tables cannot be read");
                    failures++;
                } else {
                    LockSupport.parkNanos(PAUSE.toNanos());
                }
            } catch (DataAccessException e) {
                if (SqlErrors.isLockTimeout(e)) {
                    log.warn(gap.describe(settings) + ". Another transaction uses them, so the start-up waits.");
                    LockSupport.parkNanos(PAUSE_AFTER_LOCK_WAIT.toNanos());
                } else {
                    failure = e;
                    failures++;
                    LockSupport.parkNanos(PAUSE.toNanos());
                }
            }
        }
    }

    private void requireAllowed(SchemaGap gap, boolean mayUpgrade) {
        if (!settings.initializeSchema()) {
            throw refusal(gap, "messaging.jdbc.initialize-schema is 'never'", null);
        }
        if (gap.isOutdated() && !mayUpgrade) {
            throw new StoreSetupException(
                    gap.describe(settings) + ".",
                    "Deploy this release in the applications that have handlers. One without handlers does not upgrade"
                            + " the tables, because that would stop theirs.");
        }
    }

    private StoreSetupException refusal(SchemaGap gap, String reason, @Nullable Throwable cause) {
        return new StoreSetupException(gap.describe(settings) + "; and " + reason + ".", gap.remedy(settings), cause);
    }

    /** Returns false if another instance is at work. What it has done since the look does no harm to repeat. */
    private boolean close(SchemaGap gap) {
        boolean ran = database.beginOwn(LOCK_WAIT).complete(() -> {
            Runnable unlock = database.dialect().tryLockSchema(Hashes.schemaId(settings));
            if (unlock == null) {
                return false;
            }
            try {
                // Altering a large table takes as long as it takes.
                gap.statements(settings).forEach(database.sql().within(Duration.ZERO)::execute);
                return true;
            } finally {
                unlock.run();
            }
        });
        if (ran && gap.isOutdated()) {
            log.info("The tables " + settings.qualifiedPrefix() + "* went from schema version " + gap.version() + " to "
                    + VERSION + ". Instances of an older release that use them stop handling until they are replaced.");
        }
        return ran;
    }

    /** Deletes every row but the version's, and returns how many. */
    int erase() {
        return creation.tables().stream()
                .filter(table -> !table.equals("schema"))
                .mapToInt(table -> database.sql().update("delete from {" + table + "}"))
                .sum();
    }

    private SchemaGap look() {
        Long version = version();
        List<String> absent = creation.tables().stream()
                .filter(table -> read("select 1 from {" + table + "} where 1 = 0") == null)
                .toList();
        return SchemaGap.of(database.dialect(), creation, version, absent);
    }

    private @Nullable Long version() {
        List<Long> versions = read("select version from {schema} order by version desc");
        if (versions == null || versions.isEmpty()) {
            return null;
        }
        long version = versions.get(0);
        if (version < 1 || version > VERSION) {
            throw new StoreSetupException(
                    "The tables " + settings.qualifiedPrefix() + "* have schema version " + version
                            + ", but this release of messaging-failure knows only version 1 to version " + VERSION
                            + ".",
                    "Run the release that matches the tables, or choose other tables with messaging.jdbc.table-prefix.");
        }
        return version;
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
}
