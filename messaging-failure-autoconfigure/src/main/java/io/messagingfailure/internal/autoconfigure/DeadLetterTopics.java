package io.messagingfailure.internal.autoconfigure;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.kafka.publish.DeadLetterPublisher;
import io.messagingfailure.internal.kafka.publish.Destination;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.runtime.Chore;
import io.messagingfailure.internal.runtime.HandlerObserver;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.kafka.core.ProducerFactory;

/** Checks each handler's {@code messaging.dead-letter.topic}, and runs the publisher if any handler has one. */
final class DeadLetterTopics implements SmartInitializingSingleton, HandlerObserver, Chore, AutoCloseable {

    private final HandlerLifecycle handlers;
    private final StorageProvider storage;
    private final ObjectProvider<ProducerFactory<?, ?>> producers;
    private volatile @Nullable DeadLetterPublisher publisher;

    DeadLetterTopics(
            HandlerLifecycle handlers, StorageProvider storage, ObjectProvider<ProducerFactory<?, ?>> producers) {
        this.handlers = handlers;
        this.storage = storage;
        this.producers = producers;
    }

    /** The handler's dead-letter topic, which is empty if it has none. */
    static String of(HandlerDefinition handler) {
        return Objects.requireNonNullElse(handler.properties().getDeadLetter().getTopic(), "")
                .strip();
    }

    @Override
    public void afterSingletonsInstantiated() {
        List<Destination> destinations = handlers.definitions().stream()
                .filter(handler -> !of(handler).isEmpty())
                .map(handler -> new Destination(
                        handler.info(),
                        of(handler),
                        handler.properties().getDeadLetter().getRedeliveryDelay()))
                .toList();
        for (Destination destination : destinations) {
            checkName(destination);
            checkNoLoop(List.of(destination), destinations);
        }
        if (!destinations.isEmpty()) {
            publisher = new DeadLetterPublisher(
                    destinations, () -> storage.get().outbox(), producerConfig(), Clock.systemUTC());
        }
    }

    private static void checkName(Destination destination) {
        if (!HandlerDefinitions.TOPIC.matcher(destination.topic()).matches()) {
            throw new InvalidSetupException(
                    "messaging.dead-letter.topic is '" + destination.topic() + "' for handler '"
                            + destination.handler().name() + "', which is not a legal topic name.",
                    "Use up to 249 ASCII letters, digits, dots, underscores and hyphens.");
        }
    }

    /** Follows dead letters from the first handler of {@code path} through the handlers that read them. */
    private static void checkNoLoop(List<Destination> path, List<Destination> all) {
        Destination first = path.get(0);
        String topic = path.get(path.size() - 1).topic();
        if (first.handler().reads(topic)) {
            String name = first.handler().name();
            throw new InvalidSetupException(
                    "The handler '" + name + "' would read its own dead letters again, without end, through "
                            + path.stream().map(Destination::topic).toList() + ".",
                    "Set messaging.handlers." + name + ".dead-letter.topic to another topic, or to nothing, or narrow"
                            + " the topics that the handler reads.");
        }
        for (Destination next : all) {
            if (next.handler().reads(topic) && !path.contains(next)) {
                checkNoLoop(Stream.concat(path.stream(), Stream.of(next)).toList(), all);
            }
        }
    }

    private Map<String, Object> producerConfig() {
        ProducerFactory<?, ?> factory = producers.getIfUnique();
        if (factory == null) {
            throw new InvalidSetupException(
                    "messaging.dead-letter.topic takes its brokers and security from the application's"
                            + " ProducerFactory, but the application has none, or several.",
                    "Define one ProducerFactory bean, or mark one as @Primary.");
        }
        return factory.getConfigurationProperties();
    }

    @Override
    public LaneListener listenerFor(HandlerInfo handler) {
        return new LaneListener() {
            @Override
            public void deadLettered(DeadLetter deadLetter) {
                DeadLetterPublisher current = publisher;
                if (current != null) {
                    current.wake();
                }
            }
        };
    }

    @Override
    public Duration interval() {
        return publisher == null ? ofHours(24) : ofMillis(200);
    }

    @Override
    public boolean runChunk() {
        DeadLetterPublisher current = publisher;
        return current != null && current.publishChunk();
    }

    @Override
    public void close() {
        DeadLetterPublisher current = publisher;
        if (current != null) {
            current.close();
        }
    }
}
