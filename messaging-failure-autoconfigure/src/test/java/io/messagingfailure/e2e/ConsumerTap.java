package io.messagingfailure.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.springframework.boot.kafka.autoconfigure.DefaultKafkaConsumerFactoryCustomizer;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

/** Freezes the application's real consumer at a chosen call, as a long pause of its process would. */
final class ConsumerTap implements DefaultKafkaConsumerFactoryCustomizer {

    /** The names of the methods that have thrown. */
    final List<String> failed = new CopyOnWriteArrayList<>();

    /** The values of the records that polls have returned. */
    final List<String> polled = new CopyOnWriteArrayList<>();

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
                        Object result = method.invoke(consumer, arguments);
                        if (result instanceof ConsumerRecords<?, ?> records) {
                            records.forEach(record -> polled.add(
                                    record.value() instanceof byte[] value ? new String(value, UTF_8) : null));
                        }
                        return result;
                    } catch (InvocationTargetException e) {
                        failed.add(method.getName());
                        throw e.getCause();
                    }
                });
    }
}
