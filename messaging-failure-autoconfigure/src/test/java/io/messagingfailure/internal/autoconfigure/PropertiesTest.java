package io.messagingfailure.internal.autoconfigure;

import static io.messagingfailure.internal.autoconfigure.Contexts.handler;
import static io.messagingfailure.internal.autoconfigure.Contexts.lane;
import static io.messagingfailure.internal.autoconfigure.Contexts.withOrders;
import static io.messagingfailure.internal.autoconfigure.Contexts.withOrdersAndPayments;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.messagingfailure.internal.autoconfigure.properties.MessagingProperties;
import io.messagingfailure.internal.port.LaneSettings;
import io.messagingfailure.rules.Decision;
import io.messagingfailure.rules.FailureRuleCustomizer;
import io.messagingfailure.rules.FailureRuleRegistry;
import io.messagingfailure.rules.Retries;
import io.messagingfailure.rules.RetryDefaults;
import io.messagingfailure.rules.Rule;
import io.messagingfailure.support.TestDatabase;
import io.messagingfailure.support.TestKafka;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

class PropertiesTest {

    @Test
    void theDefaultsWrittenOutInYamlChangeNothing() throws IOException {
        LaneSettings[] untouched = new LaneSettings[1];
        withOrders().run(context -> untouched[0] = lane(context, "orders"));

        Contexts.withoutDatabase()
                .withBean(Contexts.Orders.class)
                .withBean(DataSource.class, TestDatabase.POSTGRESQL.create()::dataSource)
                .withInitializer(yaml(new ClassPathResource("defaults.yml")))
                .run(context -> {
                    MessagingProperties bound = context.getBean(MessagingProperties.class);
                    assertThat(bound.getBatch().getSize()).isEqualTo(500);
                    assertThat(bound)
                            .usingRecursiveComparison()
                            .ignoringFields("batch.size", "handlers")
                            .isEqualTo(new MessagingProperties());
                    assertThat(lane(context, "orders")).isEqualTo(untouched[0]);
                    assertThat(new HandlerSettings(handler(context, "orders")).retryDefaults())
                            .isEqualTo(RetryDefaults.STANDARD);
                });
    }

    @Test
    void aHandlersRulesAndBypassesAddToTheGlobalOnesAndPropertiesBeatJava() throws IOException {
        String text = """
                messaging:
                  dead-letter:
                    bypass-for: java.io.EOFException, java.lang.LinkageError
                    rules:
                      - { exception: java.sql.SQLException, retry: 50ms, schedule-retry: [1m, 5m], then: discard }
                      - { exception: java.lang.ArithmeticException, then: isolate-batch-members }
                  handlers:
                    orders:
                      dead-letter:
                        bypass-for: [java.io.IOException]
                        probe-individually-after: 2
                        max-retries: 0
                        rules: [{ exception: java.lang.ArithmeticException, then: discard }]
                """;
        FailureRuleCustomizer java = rules -> {
            rules.on(SQLException.class).deadLetter();
            rules.on(InterruptedException.class).discard();
        };
        withOrdersAndPayments()
                .withInitializer(yaml(new ByteArrayResource(text.getBytes(UTF_8))))
                .withBean(FailureRuleCustomizer.class, () -> java)
                .run(context -> {
                    FailureRuleRegistry rules = context.getBean(FailureRuleRegistry.class);
                    Function<String, Stream<Decision>> decisions = handler -> Stream.of(
                                    new LinkageError(),
                                    new IOException(),
                                    new ArithmeticException(),
                                    new InterruptedException(),
                                    new Exception())
                            .map(failure -> rules.match(handler, failure).decide(Retries.NONE));
                    Decision retry = new Decision.ScheduleRetry(ofSeconds(1));

                    assertThat(decisions.apply("orders"))
                            .containsExactly(
                                    Decision.BYPASS,
                                    Decision.BYPASS,
                                    Decision.DISCARD,
                                    Decision.DISCARD,
                                    Decision.DEAD_LETTER);
                    assertThat(decisions.apply("paymentHandler"))
                            .containsExactly(Decision.BYPASS, retry, Decision.DEAD_LETTER, Decision.DISCARD, retry);
                    assertThat(rules.match("orders", new SQLException()).toString())
                            .endsWith(
                                    "from a property: retry after [PT0.05S], then schedule retries after [PT1M, PT5M], then discard");
                    assertThat(rules.attemptsBeforeProbing("orders")).isEqualTo(2);
                    assertThatIllegalStateException().isThrownBy(() -> rules.bypassFor(Error.class));
                });
    }

    @Test
    void aHandlersTransientTypesAddToTheGlobalOnes() {
        withOrdersAndPayments()
                .withPropertyValues(
                        "messaging.dead-letter.transient-for=java.io.IOException",
                        "messaging.handlers.orders.dead-letter.transient-for=java.lang.LinkageError")
                .run(context -> {
                    FailureRuleRegistry rules = context.getBean(FailureRuleRegistry.class);
                    Function<String, Stream<Rule.Kind>> kinds = handler -> Stream.of(
                                    new IOException(), new LinkageError())
                            .map(failure -> rules.match(handler, failure).kind());

                    assertThat(kinds.apply("orders")).containsExactly(Rule.Kind.TRANSIENT, Rule.Kind.TRANSIENT);
                    assertThat(kinds.apply("paymentHandler")).containsExactly(Rule.Kind.TRANSIENT, Rule.Kind.DEFAULT);
                });
    }

    @Test
    void aHandlerOverridesSinglePropertiesAndInheritsTheRest() {
        withOrdersAndPayments()
                .withPropertyValues(
                        "a.concurrency=2",
                        "messaging.batch.size=10",
                        "messaging.batch.timeout=7s",
                        "messaging.dead-letter.outage-guard.threshold=4",
                        "messaging.handlers.orders.batch.size=20",
                        "messaging.handlers.orders.dead-letter.hold-key=true",
                        "messaging.handlers.orders.dead-letter.write-retry-delays=1ms",
                        "messaging.handlers.orders.dead-letter.outage-guard.release-after=9s",
                        "messaging.handlers.orders.inbox.mode=always",
                        "messaging.handlers.orders.concurrency=4",
                        "messaging.handlers.orders.properties.max.poll.interval.ms=80000")
                .run(context -> {
                    assertThat(lane(context, "orders"))
                            .returns(20, LaneSettings::batchSize)
                            .returns(ofSeconds(7), LaneSettings::timeout)
                            .returns(true, LaneSettings::holdKey)
                            .returns(List.of(ofMillis(1)), LaneSettings::writeRetryDelays)
                            .returns(4, LaneSettings::guardThreshold)
                            .returns(ofSeconds(9), LaneSettings::releaseAfter)
                            .returns(true, LaneSettings::inboxAlways);
                    assertThat(handler(context, "orders").concurrency()).isEqualTo(4);
                    assertThat(handler(context, "orders").consumerConfig())
                            .containsEntry("max.poll.interval.ms", "80000");
                    assertThat(lane(context, "paymentHandler"))
                            .returns(10, LaneSettings::batchSize)
                            .returns(false, LaneSettings::holdKey)
                            .returns(false, LaneSettings::inboxAlways);
                    assertThat(handler(context, "paymentHandler").consumerConfig())
                            .doesNotContainKey("max.poll.interval.ms");
                });
    }

    @ParameterizedTest
    @CsvSource({
        "newOrders,.newOrders",
        "newOrders,.new-orders",
        "new-orders,.newOrders",
        "new_orders,.new_orders",
        "new.orders,[new.orders]"
    })
    void aNameMayBeSpelledInAnyWayAndEnvironmentVariablesBeatFiles(String name, String key) {
        Map<String, Object> variables = Map.of(
                "MESSAGING_HANDLERS_NEWORDERS_BATCH_SIZE", "7",
                "MESSAGING_HANDLERS_NEWORDERS_PROPERTIES_FETCH_MIN_BYTES", "9",
                "MESSAGING_HANDLERS_NEWORDERS_DEADLETTER_RULES_0_EXCEPTION", "java.io.IOException",
                "MESSAGING_HANDLERS_NEWORDERS_DEADLETTER_RULES_0_THEN", "DISCARD",
                "MESSAGING_DEADLETTER_HOLDKEY", "true");
        withOrders()
                .withPropertyValues(
                        "a.name=" + name,
                        "messaging.handlers" + key + ".batch.size=3",
                        "messaging.handlers" + key + ".batch.maxWait=2s")
                .withInitializer(first(new SystemEnvironmentPropertySource("test-systemEnvironment", variables)))
                .run(context -> {
                    assertThat(lane(context, name))
                            .returns(7, LaneSettings::batchSize)
                            .returns(ofSeconds(2), LaneSettings::maxWait)
                            .returns(true, LaneSettings::holdKey);
                    assertThat(handler(context, name).consumerConfig()).containsEntry("fetch.min.bytes", "9");
                    assertThat(context.getBean(FailureRuleRegistry.class)
                                    .match(name, new IOException())
                                    .kind())
                            .isEqualTo(Rule.Kind.HANDLER);
                });
    }

    @Test
    void theBatchSizeFollowsMaxPollRecords() {
        withOrders()
                .withPropertyValues("spring.kafka.consumer.max-poll-records=42")
                .run(context -> assertThat(lane(context, "orders").batchSize()).isEqualTo(42));
    }

    @ParameterizedTest
    @CsvSource({
        "nothing=set,earliest,read_committed",
        "spring.kafka.consumer.enable-auto-commit=true,earliest,read_committed",
        "spring.kafka.consumer.auto-offset-reset=latest,latest,read_committed",
        "spring.kafka.properties.auto.offset.reset=latest,latest,read_committed",
        "a.property=auto.offset.reset=latest,latest,read_committed",
        "spring.kafka.consumer.isolation-level=read-uncommitted,earliest,read_uncommitted",
        "spring.kafka.properties.isolation.level=read_uncommitted,earliest,read_uncommitted",
        "spring.kafka.consumer.properties.isolation.level=read_uncommitted,earliest,read_uncommitted",
        "messaging.handlers.orders.properties.isolation.level=read_uncommitted,earliest,read_uncommitted"
    })
    void earliestAndReadCommittedAreDefaultsThatTheUserCanChange(String property, String reset, String isolation) {
        withOrders()
                .withPropertyValues(property)
                .run(context -> assertThat(handler(context, "orders").consumerConfig())
                        .containsEntry("auto.offset.reset", reset)
                        .containsEntry("isolation.level", isolation)
                        .containsEntry("enable.auto.commit", false));
    }

    @Test
    void aFactoryThatIgnoresBootsPropertiesStillReadsCommittedInBootsGroup() {
        withOrders()
                .withBean(
                        ConsumerFactory.class,
                        () -> new DefaultKafkaConsumerFactory<>(
                                Map.of("bootstrap.servers", TestKafka.bootstrapServers())))
                .withPropertyValues("spring.kafka.consumer.isolation-level=read-committed")
                .run(context -> assertThat(handler(context, "orders").consumerConfig())
                        .containsEntry("isolation.level", "read_committed")
                        .containsEntry("group.id", "shop"));
    }

    private static ApplicationContextInitializer<ConfigurableApplicationContext> yaml(Resource file)
            throws IOException {
        return first(new YamlPropertySourceLoader().load("yaml", file).get(0));
    }

    private static ApplicationContextInitializer<ConfigurableApplicationContext> first(PropertySource<?> source) {
        return context -> context.getEnvironment().getPropertySources().addFirst(source);
    }

    @Test
    void aDeduplicationRetentionWithNoUnitIsInDays() {
        Contexts.withOrders()
                .withPropertyValues("messaging.deduplication.retention=3")
                .run(context -> assertThat(
                                new HandlerSettings(Contexts.handler(context, "orders")).deduplicationRetention())
                        .hasDays(3));
    }
}
