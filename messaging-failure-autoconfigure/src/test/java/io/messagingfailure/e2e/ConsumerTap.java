package io.messagingfailure.e2e;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.consumer.Consumer;
import org.springframework.boot.kafka.autoconfigure.DefaultKafkaConsumerFactoryCustomizer;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

/** Freezes the application's real consumer at a chosen call, as a long pause of its process would. */
final class ConsumerTap implements DefaultKafkaConsumerFactoryCustomizer {

    /** The names of the methods that have thrown. */
    final List<String> failed = new CopyOnWriteArrayList<>();

    private final Scenario scenario;
    private final Map<String, Gate> gates = new ConcurrentHashMap<>();

    ConsumerTap(Scenario scenario) {
        this.scenario = scenario;
        scenario.app.bean("tap", this);
    }

    /** The next call of the method waits at the gate. */
    Gate before(String method) {
        Gate gate = scenario.gate();
        gates.put(method, gate);
        return gate;
    }

    @Override
    public void customize(DefaultKafkaConsumerFactory<?, ?> factory) {
        factory.addPostProcessor(this::tap);
    }

    @SuppressWarnings("unchecked")
    private <K, V> Consumer<K, V> tap(Consumer<K, V> consumer) {
        return (Consumer<K, V>) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Consumer.class}, (proxy, method, arguments) -> {
                    Optional.ofNullable(gates.remove(method.getName())).ifPresent(Gate::pass);
                    try {
                        return method.invoke(consumer, arguments);
                    } catch (InvocationTargetException e) {
                        failed.add(method.getName());
                        throw e.getCause();
                    }
                });
    }
}
