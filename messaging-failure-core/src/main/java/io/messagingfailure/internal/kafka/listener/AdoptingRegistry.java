package io.messagingfailure.internal.kafka.listener;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.internal.kafka.handler.InvalidHandlerException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpoint;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.config.MethodKafkaListenerEndpoint;
import org.springframework.kafka.config.MultiMethodKafkaListenerEndpoint;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.util.ClassUtils;

/**
 * Takes the place of spring-kafka's registry. Each listener's container is made as always. That of an adopted listener
 * never starts: it only shows how the listener is set up, and the registry holds a stand-in that steers its handler.
 */
public final class AdoptingRegistry extends KafkaListenerEndpointRegistry {

    private static final String GENERATED_ID = "org.springframework.kafka.KafkaListenerEndpointContainer#";

    private final ListenerSelection selection;
    private final ConfigurableListableBeanFactory beans;
    private final Set<String> names = new TreeSet<>();
    private final List<AdoptedListener> adopted = new ArrayList<>();
    private final List<String> refusals = new ArrayList<>();
    private boolean handedOver;

    public AdoptingRegistry(ListenerSelection selection, ConfigurableListableBeanFactory beans) {
        this.selection = selection;
        this.beans = beans;
    }

    @Override
    protected synchronized MessageListenerContainer createListenerContainer(
            KafkaListenerEndpoint endpoint, KafkaListenerContainerFactory<?> factory) {
        MessageListenerContainer container = super.createListenerContainer(endpoint, factory);
        // The listeners of retry topics stay with their main listener, which is never adopted.
        if (endpoint.getMainListenerId() != null) {
            return container;
        }
        String name = nameOf(endpoint);
        if (!handedOver) {
            names.add(name);
        }
        if (!selection.includes(name)) {
            return container;
        } else if (handedOver) {
            throw new IllegalStateException("The listener '" + name + "' cannot be adopted, because it is registered"
                    + " after the handlers were set up. Make its bean an eager singleton, or add a pattern for it,"
                    + " such as '" + name + "*', to messaging.listeners.exclude.");
        }
        List<String> obstacles = AdoptionObstacles.of(endpoint, container, beans);
        if (!obstacles.isEmpty()) {
            obstacles.forEach(obstacle -> refusals.add("The listener '" + name + "' cannot be adopted: " + obstacle));
            return container;
        }
        AdoptedListener listener = new AdoptedListener(name, new ListenerSetup(endpoint, container), beans);
        adopted.add(listener);
        return listener.container();
    }

    /**
     * Gives the adopted listeners, once all beans exist.
     *
     * @throws InvalidHandlerException if a listener cannot be adopted, or the selection names one that does not exist
     */
    public synchronized List<AdoptedListener> handOver() {
        handedOver = true;
        selection.checkAgainst(List.copyOf(names));
        if (!refusals.isEmpty()) {
            throw new InvalidHandlerException(
                    String.join("\n", refusals),
                    "Make that change, or add the listener to messaging.listeners.exclude, which leaves it as it is.");
        }
        return List.copyOf(adopted);
    }

    /** A generated id depends on the order of the beans, so it cannot name what is stored. */
    private String nameOf(KafkaListenerEndpoint endpoint) {
        String id = requireNonNull(endpoint.getId());
        if (!id.startsWith(GENERATED_ID) || !(endpoint instanceof MethodKafkaListenerEndpoint<?, ?> method)) {
            return id;
        }
        String bean = beanName(method.getBean());
        return method instanceof MultiMethodKafkaListenerEndpoint
                ? bean
                : bean + "-" + method.getMethod().getName();
    }

    @SuppressWarnings("ReferenceEquality")
    private String beanName(Object bean) {
        return Stream.of(beans.getSingletonNames())
                .filter(name -> Stream.iterate(
                                beans.getSingleton(name), Objects::nonNull, AopProxyUtils::getSingletonTarget)
                        .anyMatch(candidate -> candidate == bean))
                .findFirst()
                .orElseGet(() -> ClassUtils.getShortNameAsProperty(AopProxyUtils.ultimateTargetClass(bean)));
    }
}
