package io.messagingfailure.internal.autoconfigure;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.springframework.beans.factory.BeanNotOfRequiredTypeException;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.kafka.core.ConsumerFactory;

/** Works out each handler's consumer configuration from the application's {@link ConsumerFactory}. */
final class ConsumerConfigs {

    private final ListableBeanFactory beans;
    private final Binder binder;

    ConsumerConfigs(ListableBeanFactory beans, Environment environment) {
        this.beans = beans;
        this.binder = Binder.get(environment);
    }

    /** Reads entries of the form {@code name=value}, or {@code name:value} as {@code @KafkaListener} allows. */
    static Map<String, String> parse(String handler, List<String> entries) {
        Map<String, String> parsed = new LinkedHashMap<>();
        for (String entry : entries) {
            String[] parts = entry.split("[=:]", 2);
            if (parts.length != 2 || parts[0].isBlank()) {
                throw new InvalidSetupException(
                        "One of the properties on the handler '" + handler + "' has no name or no value.",
                        "Write each as name=value.");
            }
            parsed.put(parts[0].strip(), parts[1].strip());
        }
        return parsed;
    }

    ConsumerFactory<?, ?> factory(String handler, String beanName) {
        try {
            return beanName.isEmpty()
                    ? beans.getBean(ConsumerFactory.class)
                    : beans.getBean(beanName, ConsumerFactory.class);
        } catch (NoSuchBeanDefinitionException | BeanNotOfRequiredTypeException e) {
            List<String> names = List.of(beans.getBeanNamesForType(ConsumerFactory.class));
            throw new InvalidSetupException(
                    "The handler '" + handler + "' needs "
                            + (beanName.isEmpty() ? "one ConsumerFactory" : "the ConsumerFactory '" + beanName + "'")
                            + ", but the application has " + names + ".",
                    names.isEmpty()
                            ? "Do not exclude KafkaAutoConfiguration, or define a ConsumerFactory bean."
                            : "Name one of them in the consumerFactory attribute of its @BatchHandler.",
                    e);
        }
    }

    Map<String, Object> of(
            String handler, ConsumerFactory<?, ?> factory, Map<String, String> overrides, String groupAttribute) {
        Map<String, Object> config = new HashMap<>(factory.getConfigurationProperties());
        // Boot puts read_uncommitted into every configuration, so there it shows no choice of the user's.
        if (!setsIsolationLevel()) {
            config.remove(ConsumerConfig.ISOLATION_LEVEL_CONFIG);
        }
        config.putIfAbsent(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        config.putIfAbsent(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        checkValues(handler, overrides);
        config.putAll(overrides);
        config.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);

        String group = groupAttribute.isEmpty()
                ? String.valueOf(config.getOrDefault(ConsumerConfig.GROUP_ID_CONFIG, ""))
                : groupAttribute;
        if (group.isBlank()) {
            group = binder.bind("spring.kafka.consumer.group-id", String.class).orElseGet(() -> "");
        }
        if (group.isBlank()) {
            throw new InvalidSetupException(
                    "The handler '" + handler + "' has no consumer group.",
                    "Set spring.kafka.consumer.group-id, or groupId on its @BatchHandler.");
        }
        config.put(ConsumerConfig.GROUP_ID_CONFIG, group.strip());
        return config;
    }

    /** Kafka would refuse them only when the handler starts, which may be much later. */
    static void checkValues(String handler, Map<String, String> overrides) {
        Map<String, Object> checked = new HashMap<>(overrides);
        checked.putIfAbsent(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG, "unused");
        checked.put(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
        checked.put(ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
        try {
            ConsumerConfig.configDef().parse(checked);
        } catch (ConfigException e) {
            throw new InvalidSetupException(
                    "Kafka refuses a property of the handler '" + handler + "'. " + e.getMessage() + ".",
                    "Correct it on its @BatchHandler or under messaging.handlers." + handler + ".properties.",
                    e);
        }
    }

    private boolean setsIsolationLevel() {
        return binder.bind("spring.kafka.consumer.isolation-level", String.class)
                        .isBound()
                || Stream.of("spring.kafka.properties", "spring.kafka.consumer.properties")
                        .anyMatch(prefix -> binder.bind(prefix, Bindable.mapOf(String.class, String.class))
                                .orElseGet(Map::of)
                                .containsKey(ConsumerConfig.ISOLATION_LEVEL_CONFIG));
    }
}
