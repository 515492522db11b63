package io.messagingfailure.internal.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.internal.kafka.listener.AdoptedListener;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.aop.Advisor;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Role;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.kafka.annotation.KafkaHandler;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.KafkaListenerConfigurer;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.ContainerPostProcessor;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ConsumerAwareListenerErrorHandler;
import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.ConsumerSeekAware;
import org.springframework.kafka.listener.ContainerGroupSequencer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.KafkaListenerErrorHandler;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Mono;

/** Which listeners are adopted, with which settings, and which are refused. None of them starts. */
class ListenerAdoptionTest {

    static class Two {
        @KafkaListener(
                id = "orders",
                topics = "orders",
                concurrency = "3",
                clientIdPrefix = "shop",
                properties = {"max.poll.interval.ms=1800000", "group.id=ignored"})
        void orders(String order) {}

        @KafkaListener(topics = "payments")
        void payments(String payment) {}
    }

    static class Late {
        @KafkaListener(id = "late", topics = "late")
        void handle(String text) {}
    }

    public static class TypedInterceptor implements ConsumerInterceptor<String, String> {
        @Override
        public ConsumerRecords<String, String> onConsume(ConsumerRecords<String, String> records) {
            return records;
        }

        @Override
        public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

        @Override
        public void configure(Map<String, ?> config) {}

        @Override
        public void close() {}
    }

    static class Seeking implements ConsumerSeekAware {
        @KafkaListener(id = "seeking", topics = "t")
        void handle(String text) {}
    }

    @Import(Seeking.class)
    static class Unfit {
        @KafkaListener(id = "consumer", topics = "t")
        void consumer(String text, Consumer<?, ?> consumer) {}

        @KafkaListener(
                id = "assigning",
                topicPartitions = @org.springframework.kafka.annotation.TopicPartition(topic = "t", partitions = "0"))
        void assigning(String text) {}

        @KafkaListener(id = "future", topics = "t")
        CompletableFuture<Void> future(String text) {
            return CompletableFuture.completedFuture(null);
        }

        @KafkaListener(id = "mono", topics = "t")
        Mono<Void> mono(String text) {
            return Mono.empty();
        }

        @KafkaListener(id = "async", topics = "t")
        @Async
        void async(String text) {}

        @KafkaListener(id = "retrying", topics = "t")
        @RetryableTopic(autoCreateTopics = "false")
        void retrying(String text) {}

        @KafkaListener(id = "recovering", topics = "t", errorHandler = "#{__listener.seekingBack}")
        void recovering(String text) {}

        @KafkaListener(
                id = "typed",
                topics = "t",
                properties =
                        "interceptor.classes=io.messagingfailure.internal.autoconfigure.ListenerAdoptionTest$TypedInterceptor")
        void typed(String text) {}

        @KafkaListener(
                id = "odd",
                topics = "t",
                batch = "true",
                containerGroup = "g",
                containerPostProcessor = "#{__listener.oddSettings}")
        void odd(List<String> texts) {}

        @KafkaListener(id = "advised", topics = "t", containerPostProcessor = "#{__listener.adviceChain}")
        void advised(String text) {}

        public final ConsumerAwareListenerErrorHandler seekingBack = (message, failure, consumer) -> null;

        public final ContainerPostProcessor<Object, Object, ConcurrentMessageListenerContainer<Object, Object>>
                oddSettings = container -> {
                    container.getContainerProperties().setAsyncAcks(true);
                    container.getContainerProperties().setSubBatchPerPartition(true);
                    container
                            .getContainerProperties()
                            .setConsumerRebalanceListener(new ConsumerAwareRebalanceListener() {});
                };

        public final ContainerPostProcessor<Object, Object, ConcurrentMessageListenerContainer<Object, Object>>
                adviceChain = container ->
                        container.getContainerProperties().setAdviceChain((MethodInterceptor) call -> call.proceed());

        @Bean
        static ContainerGroupSequencer sequencer(KafkaListenerEndpointRegistry registry) {
            var sequencer = new ContainerGroupSequencer(registry, 1_000, "g");
            sequencer.setAutoStartup(false);
            return sequencer;
        }
    }

    static class Boundaries {
        @KafkaListener(id = "default", topics = "t")
        @Transactional(rollbackFor = Exception.class, timeout = 5)
        void byDefault(String text) {}

        @KafkaListener(id = "none", topics = "t")
        void none(String text) {}

        @KafkaListener(id = "asked", topics = "t")
        void asked(String text) {}

        @KafkaListener(id = "declined", topics = "t")
        @Transactional
        void declined(String text) {}

        @KafkaListener(id = "propagation", topics = "t")
        @Transactional(propagation = Propagation.REQUIRES_NEW)
        void propagation(String text) {}

        @KafkaListener(id = "isolation", topics = "t")
        @Transactional(isolation = Isolation.SERIALIZABLE)
        void isolation(String text) {}

        @KafkaListener(id = "elsewhere", topics = "t")
        @Transactional("other")
        void elsewhere(String text) {}

        @KafkaListener(id = "reading", topics = "t")
        @Transactional(readOnly = true)
        void reading(String text) {}

        @KafkaListener(id = "committing", topics = "t")
        @Transactional(noRollbackFor = IllegalStateException.class)
        void committing(String text) {}

        @KafkaListener(id = "handled", topics = "t", errorHandler = "swallowing")
        @Transactional
        void handled(String text) {}

        @KafkaListener(id = "retried", topics = "t")
        @Transactional
        @Retryable
        void retried(String text) {}

        @KafkaListener(id = "advised", topics = "t")
        @Transactional
        void advised(String text) {}
    }

    @KafkaListener(id = "mixed", topics = "t")
    static class Mixed {
        @KafkaHandler
        @Transactional
        void text(String text) {}

        @KafkaHandler
        void number(Integer number) {}
    }

    @EnableTransactionManagement(proxyTargetClass = true)
    @Import({Boundaries.class, Mixed.class})
    static class Transactions {
        @Bean
        @Primary
        JdbcTransactionManager store(DataSource dataSource) {
            return new JdbcTransactionManager(dataSource);
        }

        @Bean
        JdbcTransactionManager other() {
            return new JdbcTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:other"));
        }

        @Bean
        KafkaListenerErrorHandler swallowing() {
            return (message, failure) -> null;
        }

        @Bean
        DefaultErrorHandler containersErrorHandler() {
            return new DefaultErrorHandler();
        }

        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static Advisor tenant() {
            var advisor = new NameMatchMethodPointcutAdvisor((MethodInterceptor) call -> call.proceed());
            advisor.setMappedName("advised");
            advisor.setOrder(0);
            return advisor;
        }
    }

    static class OwnTemplate {
        @KafkaListener(id = "replying", topics = "t", containerFactory = "own")
        @SendTo("replies")
        String handle(String text) {
            return text;
        }

        @Bean
        static ConcurrentKafkaListenerContainerFactory<Object, Object> own(ConsumerFactory<Object, Object> consumers) {
            var factory = new ConcurrentKafkaListenerContainerFactory<>();
            factory.setConsumerFactory(consumers);
            factory.setReplyTemplate(new KafkaTemplate<>(new DefaultKafkaProducerFactory<>(Map.of())));
            return factory;
        }
    }

    private static ApplicationContextRunner adopting(String adopt, String... properties) {
        return Contexts.withoutHandlers()
                .withPropertyValues(
                        "spring.kafka.listener.auto-startup=false",
                        "spring.kafka.admin.auto-create=false",
                        "messaging.listeners.adopt=" + adopt)
                .withPropertyValues(properties);
    }

    private static List<HandlerDefinition> handlers(ConfigurableApplicationContext context) {
        return context.getBean(HandlerLifecycle.class).definitions();
    }

    private static void assertRefused(ApplicationContextRunner runner, String... texts) {
        runner.run(context -> assertThat(context)
                .getFailure()
                .isInstanceOf(InvalidSetupException.class)
                .hasMessageContainingAll(texts));
    }

    @ParameterizedTest
    @CsvSource({"*,,orders two-payments", "two-payments,,two-payments", "*,orders,two-payments", "ord*,,orders", "*,*,"
    })
    void listenersAreChosenByIdOrByBeanAndMethod(String adopt, String exclude, String adopted) {
        adopting(adopt, "messaging.listeners.exclude=" + (exclude == null ? "" : exclude))
                .withBean("two", Two.class)
                .run(context -> {
                    assertThat(handlers(context))
                            .extracting(HandlerDefinition::name)
                            .containsExactly(adopted == null ? new String[0] : adopted.split(" "));
                    assertThat(context.getBean(KafkaListenerEndpointRegistry.class)
                                    .getListenerContainers())
                            .hasSize(2)
                            .filteredOn(ConcurrentMessageListenerContainer.class::isInstance)
                            .hasSize(2 - handlers(context).size());
                });
    }

    @Test
    void aNameThatNoListenerHasIsRefused() {
        assertRefused(adopting("order").withBean("two", Two.class), "adopt has 'order'", "[orders, two-payments]");
        assertRefused(
                adopting("*", "messaging.listeners.exclude=payments").withBean("two", Two.class),
                "exclude has 'payments'");
    }

    @Test
    void aListenerKeepsItsConsumersSettings() {
        adopting(
                        "*",
                        "messaging.handlers.two-payments.concurrency=2",
                        "messaging.handlers.two-payments.properties.isolation.level=read_committed")
                .withBean("two", Two.class)
                .run(context -> {
                    HandlerDefinition orders = handlers(context).get(0);
                    assertThat(orders.consumerConfig())
                            .containsEntry("group.id", "orders")
                            .containsEntry("client.id", "shop")
                            .containsEntry("auto.offset.reset", "latest")
                            .containsEntry("isolation.level", "read_uncommitted");
                    assertThat(orders.concurrency()).isEqualTo(3);
                    assertThat(orders.properties().getBatch().getTimeout()).hasMinutes(30);
                    HandlerDefinition payments = handlers(context).get(1);
                    assertThat(payments.consumerConfig())
                            .containsEntry("group.id", "shop")
                            .containsEntry("isolation.level", "read_committed");
                    assertThat(payments.concurrency()).isEqualTo(2);
                    assertThat(payments.properties().getBatch().getTimeout()).hasMinutes(5);
                });
    }

    @Test
    void everyListenerThatCannotBeAdoptedIsNamedAtOnce() {
        adopting("*")
                .withUserConfiguration(Unfit.class)
                .run(context -> assertThat(
                                context.getStartupFailure().getMessage().replace(" cannot be adopted", ""))
                        .contains(
                                "'consumer': it has a Consumer parameter",
                                "'seeking': it seeks",
                                "'assigning': it assigns its partitions manually",
                                "'future': it has an asynchronous result",
                                "'mono': it has an asynchronous result",
                                "'async': it is @Async",
                                "'retrying': it has retry topics",
                                "'recovering': its errorHandler takes the Consumer",
                                "'typed': its ConsumerInterceptor",
                                "'odd': its container has asyncAcks",
                                "'odd': its container has subBatchPerPartition",
                                "'odd': its container has a ConsumerAwareRebalanceListener",
                                "'odd': a ContainerGroupSequencer",
                                "'advised': an advice chain",
                                "messaging.listeners.exclude"));
    }

    @Test
    void excludingAListenerExcludesItsRetryTopicsToo() {
        adopting(
                        "*",
                        "messaging.listeners.exclude=consumer,seeking,assigning,future,mono,async,retrying,recovering,typed,odd,advised")
                .withUserConfiguration(Unfit.class)
                .run(context -> assertThat(handlers(context)).isEmpty());
    }

    @Test
    void onlyAListenerWhoseTransactionStaysTheSameBecomesExactlyOnce() {
        adopting(
                        "*",
                        "messaging.batch.transactional=true",
                        "messaging.handlers.asked.batch.transactional=true",
                        "messaging.handlers.declined.batch.transactional=false")
                .withUserConfiguration(Transactions.class)
                .run(context -> {
                    assertThat(handlers(context))
                            .hasSize(13)
                            .filteredOn(
                                    handler -> handler.properties().getBatch().isTransactional())
                            .extracting(HandlerDefinition::name)
                            .containsExactly("asked", "default");
                    AdoptedListener listener = context.getBean(HandlerLifecycle.class)
                            .definition("default")
                            .listener()
                            .orElseThrow();
                    assertThat(listener.describe(null))
                            .contains("exactly once", "DefaultErrorHandler", "the timeout of its @Transactional");
                });
    }

    @ParameterizedTest
    @CsvSource({"isolation,sets an isolation", "retried,@Retryable"})
    void aTransactionThatCannotBeJoinedIsRefusedIfAskedFor(String id, String text) {
        assertRefused(
                adopting(id, "messaging.handlers." + id + ".batch.transactional=true")
                        .withUserConfiguration(Transactions.class),
                text);
    }

    @Test
    void leavingAContainersKafkaTransactionIsTheUsersChoice() {
        ApplicationContextRunner runner = adopting("late", "spring.kafka.producer.transaction-id-prefix=tx-")
                .withBean(Late.class);

        assertRefused(
                runner,
                "'late' runs in its container's transaction",
                "messaging.handlers.late.batch.transactional=true");
        runner.withPropertyValues("messaging.handlers.late.batch.transactional=true")
                .run(context -> assertThat(handlers(context)).hasSize(1));
    }

    @Test
    void repliesThatTheOutboxWouldSendDifferentlyAreRefused() {
        assertRefused(
                adopting("*")
                        .withConfiguration(AutoConfigurations.of(OutboxAutoConfiguration.class))
                        .withUserConfiguration(OwnTemplate.class),
                "'replying'",
                "ProducerFactory");
    }

    @Test
    void aListenerThatComesTooLateIsRefused() {
        adopting("*")
                .withBean(Late.class, Late::new, definition -> definition.setLazyInit(true))
                .run(context -> assertThatThrownBy(() -> context.getBean(Late.class))
                        .rootCause()
                        .hasMessageContainingAll("'late' cannot be adopted", "messaging.listeners.exclude"));
    }

    @Test
    void aRegistryOfTheApplicationsOwnIsRefused() {
        KafkaListenerConfigurer own = registrar -> registrar.setEndpointRegistry(new KafkaListenerEndpointRegistry());

        assertRefused(
                adopting("*").withBean(Late.class).withBean(KafkaListenerConfigurer.class, () -> own),
                "KafkaListenerEndpointRegistry of its own");
    }
}
