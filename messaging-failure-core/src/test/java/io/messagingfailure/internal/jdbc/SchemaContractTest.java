package io.messagingfailure.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.messagingfailure.engine.control.Overview;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.support.TestDatabase;
import java.io.IOException;
import java.util.Collections;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class SchemaContractTest extends StoreContract {

    @Test
    void instancesThatStartTogetherAllSucceed() throws Exception {
        TestDatabase.Fresh empty = kind.create();
        JdbcTemplate sql = new JdbcTemplate(empty.dataSource());
        sql.execute("select 1");
        Callable<Overview> start = () -> overview(open(empty.dataSource(), DEFAULTS));

        for (Future<Overview> started : threads.invokeAll(Collections.nCopies(6, start))) {
            assertThat(started.get().deadLetters().total()).isZero();
        }
        assertThat(sql.queryForList("select version from messaging_schema", Integer.class))
                .containsExactly(2);
    }

    @Test
    void withoutInitializationTheErrorNamesAScriptThatWorks() throws IOException {
        DataSource empty = kind.create().dataSource();
        JdbcSettings never = new JdbcSettings("messaging_", null, false, true);

        StoreSetupException refusal = refusal(empty, never);

        assertThat(refusal).hasMessageContainingAll("messaging_inbox", "initialize-schema");
        Matcher path = Pattern.compile("io/\\S+\\.sql").matcher(refusal.action());
        assertThat(path.find()).isTrue();
        Pattern.compile(";\n")
                .splitAsStream(new ClassPathResource(path.group()).getContentAsString(UTF_8))
                .forEach(new JdbcTemplate(empty)::execute);
        assertThat(open(empty, never).control("shop", "importer")).isEqualTo(Control.INITIAL);
    }

    @Test
    void aUserWithoutDdlRightsWorksOnExistingTablesAndIsToldAboutMissingOnes() {
        String user = "clerk" + Long.toUnsignedString(UUID.randomUUID().getMostSignificantBits());
        String rights = "grant select, insert, update, delete on ";
        if (isMySqlFamily()) {
            String account = user + (kind.isMariaDbServer() ? "@localhost" : "");
            outside.execute("create user " + account + " identified by 'pw'");
            outside.execute(rights + outside.queryForObject("select database()", String.class) + ".* to " + account);
        } else {
            outside.execute("create user " + user + " password 'pw'");
            outside.execute(rights + (kind == TestDatabase.H2 ? "" : "all tables in ") + "schema public to " + user);
            outside.execute(kind == TestDatabase.H2 ? "select 1" : "revoke create on schema public from public");
        }
        DataSource restricted = new DriverManagerDataSource(database.url().replaceAll(";.*", ""), user, "pw");

        use(open(restricted, DEFAULTS));
        claim(positions, ORDERS, "me");
        assertThat(deadLetter(failed(1))).hasSize(1);

        StoreSetupException refusal = refusal(restricted, new JdbcSettings("other_", null, true, true));
        assertThat(refusal).hasMessageContainingAll("other_inbox", "creating them failed");
        assertThat(refusal.action()).contains("io/messagingfailure/jdbc/schema-");
    }

    @Test
    void aPrefixAndASchemaGiveSeparateTables() {
        String schema = "s" + Long.toUnsignedString(UUID.randomUUID().getMostSignificantBits());
        String prefix = "x".repeat(29) + "_";
        JdbcSettings settings = new JdbcSettings(prefix, schema, true, true);
        assertThat(refusal(pool, settings).action()).contains(schema + ", which must exist");
        outside.execute("create schema " + schema);

        use(open(pool, settings));
        claim(positions, ORDERS, "me");
        deadLetter(failed(1));

        assertThat(count(schema + "." + prefix + "dead_letter")).isOne();
        assertThat(count("messaging_dead_letter")).isZero();
    }

    @Test
    void anotherSchemaVersionIsRefusedBeforeAnythingIsCreated() {
        outside.update("update messaging_schema set version = 3");
        outside.execute("drop table messaging_history");

        assertThat(refusal(pool, DEFAULTS)).hasMessageContainingAll("version 3", "version 2");
        assertThatThrownBy(() -> count("messaging_history")).matches(SqlErrors::isMissingTable);
    }

    @Test
    void aTransactionManagerOfAnotherDataSourceIsRefused() {
        assertThatThrownBy(() -> JdbcStorage.open(
                        pool, new DataSourceTransactionManager(database.dataSource()), DEFAULTS, CLOCK))
                .isInstanceOf(StoreSetupException.class)
                .hasMessageContaining("do not include the store's DataSource");
    }

    static StoreSetupException refusal(DataSource dataSource, JdbcSettings settings) {
        StoreSetupException refusal = catchThrowableOfType(StoreSetupException.class, () -> open(dataSource, settings));
        assertThat(refusal).isNotNull();
        return refusal;
    }
}
