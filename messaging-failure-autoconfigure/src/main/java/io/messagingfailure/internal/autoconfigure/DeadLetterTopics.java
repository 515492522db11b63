package io.messagingfailure.internal.autoconfigure;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.internal.autoconfigure.properties.DeadLetterProperties;
import io.messagingfailure.internal.jdbc.DeadLetterCopies;
import io.messagingfailure.internal.kafka.publish.Destination;
import io.messagingfailure.internal.relay.TopicBacklog;
import io.messagingfailure.internal.runtime.Chore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.beans.factory.SmartInitializingSingleton;

/**
 * Checks each handler's {@code messaging.dead-letter.topic}, and looks after the copies for it: those that Kafka has
 * refused, those for a former topic, and those in the table of schema version 1.
 */
final class DeadLetterTopics implements SmartInitializingSingleton, Chore {

    private static final Duration VERSION_ONE_INTERVAL = Duration.ofMinutes(1);

    private final HandlerLifecycle handlers;
    private final StorageProvider storage;
    private final OutboxLifecycle outbox;
    private volatile List<Destination> destinations = List.of();
    private long versionOneAt;

    DeadLetterTopics(HandlerLifecycle handlers, StorageProvider storage, OutboxLifecycle outbox) {
        this.handlers = handlers;
        this.storage = storage;
        this.outbox = outbox;
    }

    /** Where the handler's dead letters are published, if anywhere. */
    static Optional<Destination> of(HandlerDefinition handler) {
        DeadLetterProperties properties = handler.properties().getDeadLetter();
        return Optional.ofNullable(properties.getTopic())
                .filter(topic -> !topic.isBlank())
                .map(topic -> new Destination(handler.info(), topic.strip(), properties.getRedeliveryDelay()));
    }

    /** Adds a dead letter's copy to the thread's transaction. The backlog has no limit for these, as no lane may wait. */
    static Consumer<DeadLetter> copier(Destination destination, OutboxLifecycle outbox) {
        return letter -> outbox.writer().add(messageId -> destination.copy(letter, messageId));
    }

    @Override
    public void afterSingletonsInstantiated() {
        destinations = handlers.definitions().stream()
                .flatMap(handler -> of(handler).stream())
                .toList();
        for (Destination destination : destinations) {
            checkName(destination);
            checkNoLoop(List.of(destination), destinations);
        }
        if (!destinations.isEmpty() && !outbox.isDriven()) {
            // A missing factory fails the start-up.
            outbox.producerFactory();
            outbox.use();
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

    @Override
    public Duration interval() {
        return destinations.stream()
                .map(Destination::retryDelay)
                .reduce(VERSION_ONE_INTERVAL, BinaryOperator.minBy(Duration::compareTo));
    }

    @Override
    public boolean runChunk() {
        if (destinations.isEmpty()) {
            return false;
        }
        DeadLetterCopies copies = storage.get().deadLetterCopies(outbox.name());
        for (TopicBacklog backlog : outbox.backlog().topics()) {
            for (Destination destination : backlog.lastError() == null ? List.<Destination>of() : destinations) {
                if (!destination.topic().equals(backlog.topic())) {
                    copies.redirect(destination.handler().name(), backlog.topic(), destination.topic());
                } else if (backlog.refused() > 0) {
                    copies.retry(destination.handler().name(), backlog.topic(), destination.retryDelay());
                }
            }
        }
        return storage.clock().millis() >= versionOneAt && moveFromVersionOne(copies);
    }

    /** An instance of the previous release may still add to its table, so that is looked at for as long as it exists. */
    private boolean moveFromVersionOne(DeadLetterCopies copies) {
        List<DeadLetterCopies.Origin> origins = copies.versionOneOrigins();
        if (origins == null) {
            versionOneAt = Long.MAX_VALUE;
            return false;
        }
        boolean more = false;
        for (DeadLetterCopies.Origin origin : origins) {
            for (Destination destination : destinations) {
                if (destination.handler().group().equals(origin.group())
                        && destination.handler().reads(origin.topic())) {
                    more |= copies.moveFromVersionOne(origin, copier(destination, outbox));
                }
            }
        }
        versionOneAt = more ? 0 : storage.clock().millis() + VERSION_ONE_INTERVAL.toMillis();
        return more;
    }
}
