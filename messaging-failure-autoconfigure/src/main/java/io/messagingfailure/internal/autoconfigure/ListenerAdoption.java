package io.messagingfailure.internal.autoconfigure;

import io.messagingfailure.internal.autoconfigure.properties.ListenerProperties;
import io.messagingfailure.internal.kafka.listener.AdoptedListener;
import io.messagingfailure.internal.kafka.listener.AdoptingRegistry;
import io.messagingfailure.internal.kafka.listener.ListenerSelection;
import java.util.List;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.kafka.annotation.KafkaListenerAnnotationBeanPostProcessor;
import org.springframework.kafka.config.KafkaListenerConfigUtils;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;

/** Puts an {@link AdoptingRegistry} in the place of spring-kafka's registry, if there are listeners to adopt. */
final class ListenerAdoption implements BeanFactoryPostProcessor {

    private static final String REGISTRY = KafkaListenerConfigUtils.KAFKA_LISTENER_ENDPOINT_REGISTRY_BEAN_NAME;
    private static final String PROCESSOR = KafkaListenerConfigUtils.KAFKA_LISTENER_ANNOTATION_PROCESSOR_BEAN_NAME;

    private final Environment environment;

    ListenerAdoption(Environment environment) {
        this.environment = environment;
    }

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        ListenerProperties properties =
                Binder.get(environment).bindOrCreate("messaging.listeners", ListenerProperties.class);
        ListenerSelection selection = new ListenerSelection(properties.getAdopt(), properties.getExclude());
        if (selection.adopt().isEmpty()) {
            return;
        }
        if (!beans.containsBeanDefinition(REGISTRY)) {
            throw new InvalidSetupException(
                    "messaging.listeners.adopt is set, but @KafkaListener is not enabled.",
                    "Do not exclude KafkaAutoConfiguration, or add @EnableKafka.");
        }
        BeanDefinition registry = beans.getBeanDefinition(REGISTRY);
        if (!KafkaListenerEndpointRegistry.class.getName().equals(registry.getBeanClassName())
                || !(registry instanceof AbstractBeanDefinition replaceable)) {
            throw ownRegistry();
        }
        replaceable.setInstanceSupplier(() -> new AdoptingRegistry(selection, beans));
    }

    /** The adopted listeners, once all beans exist. */
    static List<AdoptedListener> listeners(ConfigurableListableBeanFactory beans) {
        if (!beans.containsBeanDefinition(REGISTRY)
                || !(beans.getBean(REGISTRY) instanceof AdoptingRegistry registry)) {
            return List.of();
        }
        KafkaListenerEndpointRegistry used = beans.getBean(PROCESSOR, KafkaListenerAnnotationBeanPostProcessor.class)
                .getEndpointRegistrar()
                .getEndpointRegistry();
        if (!registry.equals(used)) {
            throw ownRegistry();
        }
        return registry.handOver();
    }

    private static InvalidSetupException ownRegistry() {
        return new InvalidSetupException(
                "messaging.listeners.adopt is set, but the application has a KafkaListenerEndpointRegistry of its own.",
                "Remove that, and use the one that spring-kafka provides.");
    }
}
