package io.messagingfailure.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.messagingfailure.support.TestKafka;
import java.util.Map;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.MessageListenerContainer;

/** The kit in a context with no auto-configuration. */
class TestKitSetupTest {

    @AutoConfigureTestMessaging
    @EnableKafka
    static class OwnFactory {

        @Bean
        ConcurrentKafkaListenerContainerFactory<String, String> kafkaListenerContainerFactory() {
            var factory = new ConcurrentKafkaListenerContainerFactory<String, String>();
            factory.setConsumerFactory(new DefaultKafkaConsumerFactory<>(
                    Map.of("bootstrap.servers", TestKafka.bootstrapServers()),
                    new StringDeserializer(),
                    new StringDeserializer()));
            return factory;
        }

        @KafkaListener(id = "idle", topics = "idle")
        void listen(String text) {}
    }

    private final ApplicationContextRunner runner =
            new ApplicationContextRunner().withUserConfiguration(OwnFactory.class);

    @Test
    void aListenerOfTheApplicationsOwnFactoryDoesNotStart() {
        runner.run(context -> assertThat(
                        context.getBean(KafkaListenerEndpointRegistry.class).getListenerContainers())
                .hasSize(1)
                .noneMatch(MessageListenerContainer::isRunning));
    }

    @Test
    void sendingInATestSliceSaysWhatToUse() {
        runner.run(context -> assertThatThrownBy(
                        () -> context.getBean(TestMessaging.class).send("orders", "one"))
                .hasMessageContaining("use @SpringBootTest"));
    }
}
