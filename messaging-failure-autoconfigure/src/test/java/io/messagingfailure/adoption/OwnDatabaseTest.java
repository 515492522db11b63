package io.messagingfailure.adoption;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.messagingfailure.BatchHandler;
import io.messagingfailure.TransactionHook;
import io.messagingfailure.support.TestApplication;
import io.messagingfailure.support.TestDatabase;
import io.messagingfailure.support.TestKafka;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;

/** The store beside the databases, migrations and transaction managers that an application already has. */
class OwnDatabaseTest {

    private static final String APPLIED = "create table applied (amount int check (amount <> 3))";
    private static final String KAFKA_TRANSACTIONS = "spring.kafka.producer.transaction-id-prefix=tx-";

    static class JdbcHandler {
        private final JdbcTemplate jdbc;

        JdbcHandler(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        @BatchHandler(topics = "${topic}", groupBy = "${group-by:}")
        void handle(List<Integer> amounts) {
            amounts.forEach(amount -> jdbc.update("insert into applied values (?)", amount));
        }
    }

    @Entity(name = "applied")
    static class Applied {
        @Id
        @GeneratedValue
        UUID id;

        int amount;
    }

    static class JpaHandler {
        @PersistenceContext
        EntityManager entities;

        @BatchHandler(topics = "${topic}")
        void handle(List<Integer> amounts) {
            for (int amount : amounts) {
                Applied applied = new Applied();
                applied.amount = amount;
                entities.persist(applied);
            }
        }
    }

    private final TestApplication app =
            new TestApplication(TestDatabase.POSTGRESQL, 1).with("messaging.dead-letter.max-retries=0");

    @BeforeEach
    void sendFiveOfWhichTheThirdBreaksAConstraint() {
        TestKafka.send(IntStream.rangeClosed(1, 5)
                .mapToObj(i -> TestKafka.record(app.topic, i % 2 == 0 ? "even" : "odd", "" + i))
                .toList());
    }

    @AfterEach
    void close() {
        app.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void jpaWritesCommitWithThePosition(boolean kafkaTransactions) {
        app.jdbc.execute(APPLIED + "; alter table applied add id uuid");
        var context = app.source(JpaHandler.class)
                .bean("entities", PersistenceManagedTypes.of(Applied.class.getName()))
                .with("test.with=hibernate", kafkaTransactions ? KAFKA_TRANSACTIONS : "nothing=set")
                .start();

        assertThat(context.getBeansOfType(KafkaTransactionManager.class)).hasSize(kafkaTransactions ? 1 : 0);
        theOthersAreAppliedOnce("messaging_");
    }

    @Test
    void jdbcWritesCommitWithThePositionBesideAKafkaTransactionManager() {
        app.jdbc.execute(APPLIED);
        var context = app.source(JdbcHandler.class).with(KAFKA_TRANSACTIONS).start();

        assertThat(context.getBeansOfType(KafkaTransactionManager.class)).hasSize(1);
        theOthersAreAppliedOnce("messaging_");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void flywayFindsItsSchemaEmpty(boolean lazy, @TempDir Path migrations) throws IOException {
        withFlyway(migrations).with("spring.main.lazy-initialization=" + lazy).start();

        theOthersAreAppliedOnce("messaging_");
    }

    @Test
    void theScriptInTheJarServesAsAFlywayMigration(@TempDir Path migrations) throws IOException {
        Files.writeString(migrations.resolve("V2__messaging.sql"), script());
        withFlyway(migrations).with("messaging.jdbc.initialize-schema=never").start();

        theOthersAreAppliedOnce("messaging_");
    }

    @Test
    void aUserWithoutDdlRightsIsToldWhatToRunAndThenNeedsNone() throws IOException {
        String user = TestKafka.uniqueName("clerk").replace('-', '_');
        app.jdbc.execute(APPLIED + "; revoke create on schema public from public; create role " + user + " login");
        app.source(JdbcHandler.class).with("spring.datasource.username=" + user);
        assertThatThrownBy(app::start)
                .hasMessageContainingAll("schema-postgresql.sql", "messaging-failure-core", "grant the user");

        app.jdbc.execute(script() + "grant select, insert, update, delete on all tables in schema public to " + user);
        app.start();

        theOthersAreAppliedOnce("messaging_");
    }

    @Test
    void theStoreTakesTheChosenDataSourceSchemaAndPrefix() {
        app.jdbc.execute(APPLIED + "; create schema queue");
        DataSource other = TestDatabase.H2.create().dataSource();
        DataSource chosen = app.database.pool(3);
        app.source(JdbcHandler.class)
                .bean("other", other)
                .bean("chosen", chosen)
                .bean("jdbc", new JdbcTemplate(chosen))
                .with(
                        "messaging.jdbc.data-source=chosen",
                        "messaging.jdbc.schema=queue",
                        "messaging.jdbc.table-prefix=mq_")
                .start();

        theOthersAreAppliedOnce("queue.mq_");
        assertThat(app.count("pg_tables where schemaname = 'public'")).isOne();
        assertThat(new JdbcTemplate(other).queryForList("show tables")).isEmpty();
    }

    @Test
    void tenantsInSchemasOfOneDatabaseEachGetTheirMessagesOnce() {
        ThreadLocal<String> tenant = new ThreadLocal<>();
        AbstractRoutingDataSource routing = new AbstractRoutingDataSource() {
            @Override
            protected Object determineCurrentLookupKey() {
                return tenant.get();
            }
        };
        TransactionHook hook = (handler, group, transaction) -> {
            tenant.set(group);
            try {
                transaction.run();
            } finally {
                tenant.remove();
            }
        };
        try (HikariDataSource odd = tenantPool("odd");
                HikariDataSource even = tenantPool("even")) {
            routing.setTargetDataSources(Map.of("odd", odd, "even", even));
            routing.setDefaultTargetDataSource(app.database.dataSource());
            app.jdbc.execute("create view applied as table odd.applied union all table even.applied");
            app.source(JdbcHandler.class)
                    .bean("dataSource", routing)
                    .bean("tenants", hook)
                    .with("group-by=key", "messaging.jdbc.schema=public")
                    .start();

            theOthersAreAppliedOnce("messaging_");
            app.close();
        }
        assertThat(app.jdbc.queryForList("table odd.applied", Integer.class)).containsExactly(1, 5);
        assertThat(app.jdbc.queryForList("table even.applied", Integer.class)).containsExactly(2, 4);
    }

    private HikariDataSource tenantPool(String schema) {
        app.jdbc.execute("create schema " + schema + "; set search_path = " + schema + "; " + APPLIED);
        HikariDataSource pool = app.database.pool(1);
        pool.setSchema(schema);
        return pool;
    }

    private TestApplication withFlyway(Path migrations) throws IOException {
        Files.writeString(migrations.resolve("V1__applied.sql"), APPLIED);
        return app.source(JdbcHandler.class)
                .with("test.with=flyway", "spring.flyway.locations=filesystem:" + migrations);
    }

    private static String script() throws IOException {
        return new ClassPathResource("io/messagingfailure/jdbc/schema-postgresql.sql").getContentAsString(UTF_8);
    }

    private void theOthersAreAppliedOnce(String prefix) {
        await().until(() ->
                app.count(prefix + "position where next_offset = 5") == 1 && app.count(prefix + "inbox") == 0);
        assertThat(app.jdbc.queryForList("select amount from applied", Integer.class))
                .containsExactlyInAnyOrder(1, 2, 4, 5);
        assertThat(app.jdbc.queryForList("select record_offset from " + prefix + "dead_letter", Integer.class))
                .containsExactly(2);
    }
}
