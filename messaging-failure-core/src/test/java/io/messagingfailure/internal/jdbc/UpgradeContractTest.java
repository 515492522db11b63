package io.messagingfailure.internal.jdbc;

import static io.messagingfailure.internal.jdbc.SchemaContractTest.refusal;
import static io.messagingfailure.internal.jdbc.StoreContract.DEFAULTS;
import static io.messagingfailure.internal.jdbc.StoreContract.open;
import static io.messagingfailure.internal.jdbc.StoreFixture.CLOCK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.messagingfailure.support.VersionOne;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Tables of schema version 1 at start-up. */
@Execution(CONCURRENT)
class UpgradeContractTest extends UpgradeContract {

    /** Version 1 runs such a statement in every claim and every settlement. */
    private static final String OLD_ADVANCE =
            "update messaging_position set version = version + 1 where version > 0 and topic like '%plain'";

    /** It begins every replay, edit, discard and purge with such a one. */
    private static final String OLD_LOCK = "select version from messaging_position for update";

    private final ExecutorService threads = Executors.newCachedThreadPool();

    @AfterEach
    void endThreads() {
        threads.shutdownNow();
    }

    @Test
    void instancesThatStartTogetherBesideAnOldOneUpgradeTheTablesAndStopIt() throws Exception {
        versionOne.restoreTo(jdbc);
        long before = fence("version");
        AtomicLong commits = new AtomicLong();
        Future<DataAccessException> old = threads.submit(() -> settleUntilRefused(commits));
        Awaitility.await().until(() -> commits.get() > 0);

        Callable<JdbcStorage> start = () -> open(pool, DEFAULTS);
        for (Future<JdbcStorage> started : threads.invokeAll(Collections.nCopies(4, start))) {
            assertThat(started.get()).isNotNull();
        }

        assertThat(old.get()).isInstanceOf(BadSqlGrammarException.class);
        assertThatThrownBy(() -> jdbc.execute(OLD_LOCK)).isInstanceOf(BadSqlGrammarException.class);
        assertThat(fence("fence")).isEqualTo(before + commits.get());
        assertUpgraded();
    }

    /** Takes its tables in the opposite order to the upgrade. */
    private DataAccessException settleUntilRefused(AtomicLong commits) {
        TransactionTemplate transaction = new TransactionTemplate(new DataSourceTransactionManager(pool));
        while (true) {
            try {
                transaction.executeWithoutResult(status -> {
                    jdbc.update("update messaging_replay set size = size + 1");
                    jdbc.update(OLD_ADVANCE);
                });
                commits.incrementAndGet();
                Thread.sleep(20);
            } catch (DataAccessException e) {
                return e;
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    private long fence(String column) {
        return jdbc.queryForObject(
                "select " + column + " from messaging_position where topic like '%plain'", Long.class);
    }

    @Test
    void theDeadLettersAreNeitherAlteredNorRewritten() throws SQLException {
        versionOne.restoreTo(jdbc);
        try (Connection holder = holding("update messaging_dead_letter set attempts = 9")) {
            open(pool, DEFAULTS);
            holder.rollback();
        }

        assertUpgraded();
    }

    @Test
    void anUpgradeThatMeetsALongTransactionLetsOthersPassAndInTheEndSaysWhatItWaitedFor() throws SQLException {
        versionOne.restoreTo(jdbc);
        try (Connection holder = holding("update messaging_position set crashes = 1 where topic like '%held'")) {
            assertThatThrownBy(() -> JdbcStorage.open(
                            pool,
                            new DataSourceTransactionManager(pool),
                            DEFAULTS,
                            CLOCK,
                            schema -> schema.ensure(true, Duration.ofSeconds(1))))
                    .hasMessageContainingAll("schema version 1", "kept them locked");

            Future<JdbcStorage> start = threads.submit(() -> open(pool, DEFAULTS));
            // Each of these would wait for the holder too if the upgrade stayed in the queue for the lock.
            Awaitility.await()
                    .during(Duration.ofMillis(700))
                    .until(() -> count("messaging_position") > 0 && !start.isDone());
            holder.rollback();
            assertThat(start).succeedsWithin(Duration.ofSeconds(30));
        }

        assertUpgraded();
    }

    private Connection holding(String statement) throws SQLException {
        Connection holder = pool.getConnection();
        holder.setAutoCommit(false);
        try (Statement running = holder.createStatement()) {
            running.execute(statement);
        }
        return holder;
    }

    @Test
    void aCrashAfterAnyStatementIsMendedByTheNextStart() {
        versionOne.restoreTo(jdbc);
        Dialect dialect = Dialect.detect(new Sql(new Connections(pool, DEFAULTS.limits()), ""));
        List<String> statements = Script.upgrading(dialect, 1).statements(DEFAULTS);

        // Each run gets one statement further than the last, and its session ends without giving the lock back.
        for (int done = 1; done < statements.size(); done++) {
            List<String> some = statements.subList(0, done);
            new TransactionTemplate(new DataSourceTransactionManager(pool))
                    .executeWithoutResult(status -> some.forEach(jdbc::execute));
        }
        try (var crashing = database.pool(1)) {
            assertThat(Dialect.detect(new Sql(new Connections(crashing, DEFAULTS.limits()), "messaging_"))
                            .tryLockSchema(Hashes.schemaId(DEFAULTS)))
                    .isNotNull();
        }
        assertThat(refusal(pool, NEVER)).hasMessageContaining("schema version 1");
        open(pool, DEFAULTS);

        assertUpgraded();
    }

    @Test
    void tablesThatVersionOneHadOnlyBegunToCreateAreCompleted() {
        String script = versionOne.schemaScript();
        VersionOne.run(jdbc, script.substring(0, script.indexOf("\n-- What happened to a dead letter")));

        open(pool, DEFAULTS);

        assertSameAsFreshTables();
    }

    @Test
    void withoutInitializationTheErrorNamesTheMissingScriptAndNothingChanges() {
        versionOne.restoreTo(jdbc);

        StoreSetupException refusal = refusal(pool, NEVER);

        assertThat(refusal).hasMessageContainingAll("schema version 1", "needs version 2", "'never'");
        assertThat(refusal.action()).contains(upgradeScript()).doesNotContain(schemaScript());
        assertThat(jdbc.update(OLD_ADVANCE)).isOne();
    }

    @Test
    void onlyTheTablesOfThePrefixAndTheSchemaAreUpgraded() {
        String schema = "s" + Long.toUnsignedString(UUID.randomUUID().getMostSignificantBits());
        String prefix = schema + ".Shop_messaging_";
        jdbc.execute("create schema " + schema);
        VersionOne.run(
                jdbc,
                (versionOne.schemaScript() + versionOne.rows())
                        .replaceAll("(?<!index if not exists )messaging_", prefix));
        // Tables of the current version, which could be mistaken for those that are to be upgraded.
        JdbcSettings unqualified = new JdbcSettings("Shop_messaging_", null, true, true);
        open(pool, unqualified);

        open(pool, new JdbcSettings("Shop_messaging_", schema, true, true));

        assertThat(count(prefix + "position where fence > 0")).isEqualTo(2);
        assertThat(count(prefix + "replay where not include_overtaken")).isEqualTo(4);
        assertThat(count(prefix + "failed_key")).isEqualTo(2);
        assertThat(count("Shop_messaging_failed_key")).isZero();
    }
}
