package io.messagingfailure.internal.autoconfigure;

import io.messagingfailure.BatchHandler;
import io.messagingfailure.internal.port.LaneSettings;
import io.messagingfailure.support.TestKafka;
import java.util.List;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ConfigurableApplicationContext;

/** Small contexts whose handlers are set up but do not start. */
final class Contexts {

    /** Properties named {@code a.*} fill in its attributes. */
    static class Orders {
        @BatchHandler(
                name = "${a.name:orders}",
                topics = "${a.topics:orders}",
                topicPattern = "${a.pattern:}",
                groupId = "${a.group:}",
                concurrency = "${a.concurrency:}",
                autoStartup = "${a.start:false}",
                consumerFactory = "${a.factory:}",
                properties = "${a.property:max.poll.interval.ms=70000}",
                coalesceBy = "${a.coalesce:}")
        void handle(List<String> orders) {}
    }

    /** Properties named {@code b.*} fill in its attributes. */
    @BatchHandler(name = "${b.name:}", topics = "${b.topics:payments}", autoStartup = "false")
    static class Payments {
        public void handle(List<String> payments) {}
    }

    private Contexts() {}

    static ApplicationContextRunner withoutDatabase() {
        return new ApplicationContextRunner()
                .withConfiguration(
                        AutoConfigurations.of(KafkaAutoConfiguration.class, MessagingAutoConfiguration.class))
                .withPropertyValues(
                        "spring.kafka.bootstrap-servers=" + TestKafka.bootstrapServers(),
                        "spring.kafka.consumer.group-id=shop");
    }

    static ApplicationContextRunner withoutHandlers() {
        return withoutDatabase()
                .withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class))
                .withPropertyValues("messaging.jdbc.allow-in-memory=true", "spring.datasource.hikari.minimum-idle=1");
    }

    static ApplicationContextRunner withOrders() {
        return withoutHandlers().withBean(Orders.class);
    }

    static ApplicationContextRunner withOrdersAndPayments() {
        return withOrders().withBean("paymentHandler", Payments.class);
    }

    static HandlerDefinition handler(ConfigurableApplicationContext context, String name) {
        return new HandlerDefinitions(context.getBeanFactory(), context.getEnvironment())
                .resolve().stream()
                        .filter(handler -> handler.name().equals(name))
                        .findFirst()
                        .orElseThrow();
    }

    static LaneSettings lane(ConfigurableApplicationContext context, String name) {
        return new HandlerSettings(handler(context, name)).lane(1);
    }
}
