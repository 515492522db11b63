package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.StoreContract.DEFAULTS;
import static io.messagingfailure.internal.jdbc.StoreContract.open;
import static io.messagingfailure.support.VersionOne.read;
import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.support.VersionOne;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import liquibase.Liquibase;
import liquibase.database.jvm.JdbcConnection;
import liquibase.resource.ClassLoaderResourceAccessor;
import liquibase.resource.CompositeResourceAccessor;
import liquibase.resource.DirectoryResourceAccessor;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The scripts in the hands of Flyway and Liquibase. */
class MigrationToolsContractTest extends UpgradeContract {

    static {
        System.setProperty("liquibase.analytics.enabled", "false");
    }

    @TempDir
    Path folder;

    private final StringBuilder changeLog = new StringBuilder("databaseChangeLog:\n");
    private int migrations;

    @Test
    void flywayUpgradesWhatItCreatedAsVersionOne() throws IOException {
        flyway(versionOne.schemaScript());
        VersionOne.run(jdbc, versionOne.rows());

        flyway(read(upgradeScript()));

        open(pool, NEVER);
        assertUpgraded();
    }

    @Test
    void flywayChangesNothingIfTheApplicationHasUpgradedFirst() throws IOException {
        flyway(versionOne.schemaScript());
        VersionOne.run(jdbc, versionOne.rows());
        open(pool, DEFAULTS);
        jdbc.update("delete from messaging_failed_key");

        flyway(read(upgradeScript()));

        assertSameAsFreshTables();
        assertThat(count("messaging_failed_key")).isZero();
    }

    /** A change log that names the schema script in the jar gets the current version on a new database. */
    @Test
    void liquibaseRunsTheCurrentSchemaAndThenTheUpgrade() throws Exception {
        liquibase(schemaScript(), upgradeScript());

        open(pool, NEVER);
        assertSameAsFreshTables();
    }

    @Test
    void liquibaseUpgradesVersionOneAlsoAfterTheCurrentSchemaScriptRanOverIt() throws Exception {
        versionOne.restoreTo(jdbc);

        liquibase(schemaScript(), upgradeScript());

        open(pool, DEFAULTS);
        assertUpgraded();
    }

    private void flyway(String script) throws IOException {
        Files.writeString(folder.resolve("V" + ++migrations + "__messaging.sql"), script);
        Flyway flyway = Flyway.configure()
                .dataSource(pool)
                .locations("filesystem:" + folder)
                .load();
        assertThat(flyway.migrate().migrationsExecuted).isOne();
    }

    private void liquibase(String... scripts) throws Exception {
        for (String script : scripts) {
            changeLog.append("""
                      - changeSet:
                          id: %s
                          author: shop
                          changes:
                            - sqlFile: {path: %s}
                    """.formatted(++migrations, script));
        }
        Files.writeString(folder.resolve("changelog.yaml"), changeLog);
        try (Connection connection = pool.getConnection()) {
            var files = new CompositeResourceAccessor(
                    new DirectoryResourceAccessor(folder), new ClassLoaderResourceAccessor());
            new Liquibase("changelog.yaml", files, new JdbcConnection(connection)).update();
        }
    }
}
