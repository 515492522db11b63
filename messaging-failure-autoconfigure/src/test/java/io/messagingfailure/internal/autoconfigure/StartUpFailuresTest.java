package io.messagingfailure.internal.autoconfigure;

import static io.messagingfailure.internal.autoconfigure.Contexts.withOrders;
import static io.messagingfailure.internal.autoconfigure.Contexts.withOrdersAndPayments;
import static io.messagingfailure.internal.autoconfigure.Contexts.withoutDatabase;
import static io.messagingfailure.internal.autoconfigure.Contexts.withoutHandlers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.RETURNS_DEEP_STUBS;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.rules.FailureRuleCustomizer;
import io.messagingfailure.support.TestApplication;
import io.messagingfailure.support.TestDatabase;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import tools.jackson.databind.json.JsonMapper;

class StartUpFailuresTest {

    static class WrongSignature {
        @BatchHandler(topics = "orders")
        void handle(Set<String> orders) {}
    }

    @BatchHandler(topics = "orders")
    static class AnnotatedTwice {
        @BatchHandler(topics = "orders")
        public void handle(List<String> orders) {}
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void bootReportsTheProblemAndWhatToDo(CapturedOutput output) {
        try (TestApplication app = new TestApplication(TestDatabase.H2, 1).source(WrongSignature.class)) {
            assertThatThrownBy(app::start).isInstanceOf(InvalidSetupException.class);
        }
        assertThat(output.getAll())
                .containsSubsequence(
                        "Description:", "handle(Set<String>) takes Set", "Action:", "void handle(List<T> items)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            spring.kafka.consumer.group-id= | has no consumer group | Set spring.kafka.consumer.group-id
            a.topics= | has no topics | Set either topics or topicPattern
            a.pattern=o.* | both topics and a topicPattern | Set either topics or topicPattern
            a.pattern=( | attribute topicPattern | Correct the attribute
            a.topics=orders.* | does not allow as a topic's name | set topicPattern
            a.topics=#{@missing} | attribute topics | Correct the attribute
            a.group=${missing} | attribute groupId | Correct the attribute
            a.concurrency=many | attribute concurrency | Correct the attribute
            a.concurrency=0 | concurrency is 0 | 1 or more
            a.start=yes | must be true or false | Correct the attribute
            a.factory=other | the ConsumerFactory 'other' | consumerFactory attribute
            a.property=oops | has no name or no value | name=value
            a.property=auto.offset.reset=soon | auto.offset.reset | messaging.handlers.orders.properties
            a.property=value.deserializer=a.B | value deserializer | value.deserializer
            a.coalesce=header: | names no header | header:name
            b.name=Orders | have the same name | a name of its own
            b.topics=payments,orders | read the same topic in group 'shop' | a groupId of its own
            messaging.handlers.ordres.batch.size=1 | ordres, but the handlers are [orders, paymentHandler] | Correct the name
            messaging.handlers.payment.handler.batch.size=1 | messaging.handlers.payment, | Leave out the dots
            messaging.dead-letter.bypass-for=a.B | bypass-for names the class a.B, which was not found | fully qualified
            messaging.dead-letter.transient-for=a.B | transient-for names the class a.B, which was not found | fully qualified
            messaging.dead-letter.bypass-for=java.lang.String | not an exception | fully qualified
            messaging.handlers.orders.dead-letter.rules[0].exception=a.B | orders.dead-letter.rules[0].exception | fully qualified
            messaging.dead-letter.rules[0].then=discard | rules[0].exception is missing | fully qualified
            messaging.dead-letter.rules[0].exception=java.io.IOException | has no step | messaging.dead-letter
            messaging.dead-letter.max-retries=-1 | max-retries must be 0 or more | messaging.dead-letter.max-retries
            messaging.dead-letter.transient-retry-for=999999999999d | transient-retry-for must be between | transient-retry-for
            messaging.dead-letter.backoff.max=999999999999d | A backoff needs | backoff
            messaging.handlers.orders.dead-letter.backoff.multiplier=0.5 | for handler 'orders' | backoff
            messaging.dead-letter.write-retry-delays=1s,,2s | write-retry-delays is null | between 0ms
            messaging.dead-letter.outage-guard.threshold=0 | threshold is 0 | 1 or more
            messaging.dead-letter.outage-guard.failure-ratio=20 | failure-ratio is 20.0 | above 0 and below 1
            messaging.dead-letter.breaker.failure-ratio=20 | failure-ratio is 20.0 | such as 0.2
            messaging.batch.size=0 | messaging.batch.size is 0 | 1 or more
            messaging.batch.timeout=0s | messaging.batch.timeout | between 1ms
            messaging.inbox.max-pending=0 | max-pending is 0 | 1 or more
            messaging.deduplication.retention=-1d | deduplication.retention | between 1ms
            messaging.jdbc.max-connections=0 | max-connections is 0 | 1 or more
            messaging.jdbc.table-prefix=a;b | not a plain SQL name | letters, digits and underscores
            messaging.jdbc.data-source=other | the DataSource 'other' | messaging.jdbc.data-source
            messaging.jdbc.transaction-manager=other | transaction-manager is 'other' | Name one of them
            messaging.jdbc.initialize-schema=never | messaging_position | schema-h2.sql
            messaging.jdbc.allow-in-memory=false | in memory | messaging.jdbc.allow-in-memory=true
            """)
    void aBadSettingIsNamedWithItsRemedy(String property, String problem, String action) {
        fails(withOrdersAndPayments().withPropertyValues(property), problem, action);
    }

    static class ReadsJson {
        @BatchHandler(topics = "numbers", autoStartup = "false")
        void handle(List<Integer> numbers) {}
    }

    @Test
    void severalMappersAreRefusedOnlyIfAHandlerReadsJsonAndNoneIsPrimary() {
        ApplicationContextRunner two = withOrders()
                .withBean("one", JsonMapper.class, JsonMapper::new)
                .withBean("other", JsonMapper.class, JsonMapper::new);

        two.run(context -> assertThat(context).hasNotFailed());
        fails(two.withBean(ReadsJson.class), "several JsonMapper beans: [one, other]", "@Primary");
        two.withBean(ReadsJson.class)
                .withBean("main", JsonMapper.class, JsonMapper::new, bean -> bean.setPrimary(true))
                .run(context -> assertThat(context).hasNotFailed());
    }

    static class Isolated {
        @BatchHandler(name = "isolated", topics = "orders", autoStartup = "false")
        @Transactional(isolation = Isolation.SERIALIZABLE)
        void handle(List<String> orders) {}
    }

    static class IsolatedApart {
        @BatchHandler(topics = "orders", autoStartup = "false")
        @Transactional(isolation = Isolation.SERIALIZABLE, propagation = Propagation.REQUIRES_NEW)
        void handle(List<String> orders) {}
    }

    @Test
    void anIsolationIsRefusedOnlyWhereItWouldBeIgnored() {
        ApplicationContextRunner isolated = withoutHandlers().withBean(Isolated.class);

        fails(isolated, "sets an isolation", "messaging.handlers.isolated.batch.transactional=false");
        isolated.withPropertyValues("messaging.handlers.isolated.batch.transactional=false")
                .run(context -> assertThat(context).hasNotFailed());
        isolated.withBean(JdbcTransactionManager.class, () -> new JdbcTransactionManager(mock(DataSource.class)))
                .run(context -> assertThat(context).hasNotFailed());
        withoutHandlers()
                .withBean(IsolatedApart.class)
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void anAnnotationOnBothTheClassAndAMethod() {
        fails(withoutHandlers().withBean(AnnotatedTwice.class), "on both the class", "Remove it from the class");
    }

    @Test
    void rulesForAnUnknownHandler() {
        fails(
                withOrders()
                        .withBean(
                                FailureRuleCustomizer.class,
                                () -> rules -> rules.forHandler("ordres").bypassFor(Error.class)),
                "'ordres', but the handlers are [orders]",
                "FailureRuleCustomizer");
    }

    @Test
    void noDataSource() {
        fails(withoutDatabase().withBean(Contexts.Orders.class), "has none", "spring.datasource.url");
    }

    @Test
    void twoDataSourcesAndNoChoice() {
        fails(
                on(mock(DataSource.class)).withBean("second", DataSource.class, () -> mock(DataSource.class)),
                "[first, second]",
                "messaging.jdbc.data-source");
    }

    @Test
    void anUnsupportedDatabase() throws SQLException {
        DataSource oracle = mock(DataSource.class, RETURNS_DEEP_STUBS);
        when(oracle.getConnection().getMetaData().getDatabaseProductName()).thenReturn("Oracle");

        fails(on(oracle), "Oracle is not supported", "PostgreSQL, MariaDB, MySQL or H2");
    }

    @Test
    void aWrongPassword() {
        TestDatabase.Fresh database = TestDatabase.H2.create();
        new JdbcTemplate(database.dataSource()).execute("select 1");

        fails(
                on(new TestDatabase.Fresh(database.url(), database.user(), "wrong").dataSource()),
                "SQL state 28",
                "user and password");
    }

    @Test
    void aUserThatPostgresDoesNotKnow() {
        TestDatabase.Fresh database = TestDatabase.POSTGRESQL.create();

        fails(on(new TestDatabase.Fresh(database.url(), "stranger", "").pool(1)), "SQL state 28", "user and password");
    }

    private static ApplicationContextRunner on(DataSource dataSource) {
        return withoutDatabase().withBean(Contexts.Orders.class).withBean("first", DataSource.class, () -> dataSource);
    }

    private static void fails(ApplicationContextRunner runner, String problem, String action) {
        runner.run(context -> {
            assertThat(context).hasFailed();
            FailureAnalysis analysis = new InvalidSetupFailureAnalyzer().analyze(context.getStartupFailure());
            assertThat(analysis)
                    .as("analysis of %s", context.getStartupFailure())
                    .isNotNull();
            assertThat(analysis.getDescription()).contains(problem);
            assertThat(analysis.getAction()).contains(action);
        });
    }
}
