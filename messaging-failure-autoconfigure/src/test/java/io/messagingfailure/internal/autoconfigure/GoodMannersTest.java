package io.messagingfailure.internal.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import io.messagingfailure.ApplyItemException;
import io.messagingfailure.BatchHandler;
import io.messagingfailure.internal.runtime.HandlerRunners;
import io.messagingfailure.rules.FailureRuleRegistry;
import io.messagingfailure.rules.Rule;
import io.messagingfailure.support.TestApplication;
import io.messagingfailure.support.TestDatabase;
import io.messagingfailure.support.TestKafka;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.util.backoff.FixedBackOff;

class GoodMannersTest {

    @BatchHandler(topics = "${topic}")
    static class Strict {
        final List<String> seen = new CopyOnWriteArrayList<>();

        public void handle(String value) {
            if (value.equals("bad")) {
                throw ApplyItemException.deadLetterAndReplayOthers(value);
            }
            seen.add(value);
        }
    }

    static class OwnListener {
        @KafkaListener(id = "own", groupId = "${topic}-own", topics = "${topic}")
        void listen(String value) {
            throw new IllegalStateException();
        }
    }

    @Test
    void theUsersRegistryReplacesOursAndGetsTheProperties() {
        FailureRuleRegistry own = new FailureRuleRegistry();
        Contexts.withOrders()
                .withBean("own", FailureRuleRegistry.class, () -> own)
                .withPropertyValues("messaging.dead-letter.bypass-for=java.io.IOException")
                .run(context -> {
                    assertThat(context).getBean(FailureRuleRegistry.class).isSameAs(own);
                    assertThat(own.match(new IOException()).kind()).isEqualTo(Rule.Kind.BYPASS);
                });
    }

    @Test
    void theOffSwitchLeavesNoBeanAndNoTable() {
        try (TestApplication app = new TestApplication(TestDatabase.H2, 1)) {
            var context =
                    app.source(Strict.class).with("messaging.enabled=false").start();

            assertThat(Stream.of(context.getBeanDefinitionNames())
                            .map(context::getType)
                            .filter(type -> type != null && type.getName().startsWith("io.messagingfailure."))
                            .map(type -> type.getSimpleName()))
                    .containsExactlyInAnyOrder("Root", "Strict");
            assertThat(app.count("information_schema.tables where table_schema = 'PUBLIC'"))
                    .isZero();
        }
    }

    @Test
    void withoutAHandlerNoDatabaseIsNeededOrTouched() throws SQLException {
        Contexts.withoutDatabase().run(context -> assertThat(context).hasNotFailed());

        DataSource dataSource = mock(DataSource.class);
        try (TestApplication app = new TestApplication(TestDatabase.H2, 1)) {
            var context = app.bean("dataSource", dataSource)
                    .with("spring.sql.init.mode=never")
                    .start();
            assertThat(context.getBean(HandlerRunners.class).all()).isEmpty();
        }
        verify(dataSource, never()).getConnection();
    }

    @ParameterizedTest
    @ValueSource(strings = {"57P03", "53300"})
    void aDatabaseThatIsStartingOrFullDoesNotFailTheStart(String state) throws SQLException {
        DataSource dataSource = mock(DataSource.class);
        when(dataSource.getConnection()).thenThrow(new SQLException("not now", state));

        Contexts.withoutDatabase()
                .withBean(Contexts.Orders.class)
                .withBean(DataSource.class, () -> dataSource)
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void aHandlerOnAClassRunsUnderLazyInitialization() {
        try (TestApplication app = new TestApplication(TestDatabase.H2, 1)) {
            TestKafka.send(app.topic, "k", "bad");
            app.source(Strict.class)
                    .with("spring.main.lazy-initialization=true")
                    .start();

            await().until(() -> app.count("messaging_dead_letter") == 1);
        }
    }

    @Test
    void theUsersListenerKeepsItsErrorHandlerAckModeAndOffsetReset() {
        List<Object> recovered = new CopyOnWriteArrayList<>();
        DefaultErrorHandler errors =
                new DefaultErrorHandler((record, e) -> recovered.add(record.value()), new FixedBackOff(0, 0));
        try (TestApplication app = new TestApplication(TestDatabase.H2, 1)) {
            TestKafka.send(app.topic, "k", "early");
            ConfigurableApplicationContext context = app.source(Strict.class, OwnListener.class)
                    .bean("errors", errors)
                    .with("spring.kafka.listener.ack-mode=record")
                    .start();
            await().until(() -> TestKafka.committedOffset(app.topic + "-own", app.topic, 0) == 1);
            TestKafka.send(app.topic, "k", "bad");

            await().until(() -> app.count("messaging_dead_letter") == 1
                    && TestKafka.committedOffset(app.topic + "-own", app.topic, 0) == 2);
            assertThat(recovered).containsExactly("bad");
            assertThat(context.getBean(Strict.class).seen).containsExactly("early");
            assertThat(context.getBean(KafkaListenerEndpointRegistry.class).getListenerContainers())
                    .singleElement()
                    .returns(
                            ContainerProperties.AckMode.RECORD,
                            own -> own.getContainerProperties().getAckMode());
            ConsumerFactory<?, ?> factory = context.getBean(ConsumerFactory.class);
            assertThat(factory.getConfigurationProperties())
                    .doesNotContainKeys("auto.offset.reset", "enable.auto.commit")
                    .containsEntry("isolation.level", "read_uncommitted");
        }
    }
}
