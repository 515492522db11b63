package io.messagingfailure.internal.kafka.listener;

import java.lang.reflect.Proxy;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;

/** What interceptors and error handlers get in place of the consumer, which is on another thread. It knows its group. */
final class AbsentConsumer {

    private AbsentConsumer() {}

    @SuppressWarnings({"unchecked", "removal", "ReferenceEquality"})
    static Consumer<Object, Object> of(String listener, String group) {
        return (Consumer<Object, Object>) Proxy.newProxyInstance(
                Consumer.class.getClassLoader(),
                new Class<?>[] {Consumer.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "groupMetadata" -> new ConsumerGroupMetadata(group);
                    case "equals" -> proxy == arguments[0];
                    case "hashCode" -> System.identityHashCode(proxy);
                    case "toString" -> "The consumer of " + listener;
                    default ->
                        throw new UnsupportedOperationException("The adopted listener '" + listener
                                + "' cannot use Consumer." + method.getName()
                                + ". Remove that call, or add the listener to messaging.listeners.exclude");
                });
    }
}
