package io.messagingfailure.internal.autoconfigure;

import io.messagingfailure.internal.autoconfigure.properties.OutboxProperties;
import io.messagingfailure.internal.jdbc.OutboxWriter;
import io.messagingfailure.internal.kafka.publish.KafkaBroker;
import io.messagingfailure.internal.port.OutboxUnavailableException;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.relay.Backlog;
import io.messagingfailure.internal.relay.RelayContext;
import io.messagingfailure.internal.relay.RelayListener;
import io.messagingfailure.internal.relay.RelayThreads;
import io.messagingfailure.internal.runtime.LaneDriver;
import java.time.Clock;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.Cluster;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.env.Environment;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Runs the relay while the application runs, once something uses the outbox. It starts before whatever may send, and
 * stops after it.
 */
final class OutboxLifecycle implements SmartLifecycle, AutoCloseable {

    private static final int MAX_NAME_LENGTH = 200;

    private final ConfigurableApplicationContext context;

    /** Asked for late, because a JPA entity listener may need the outbox before the database is set up. */
    private final Supplier<StorageProvider> storage;

    private final String name;
    private final Backlog backlog;
    private final KafkaBroker broker;
    private final Supplier<OutboxWriter> writer;
    private volatile @Nullable RelayThreads threads;
    private volatile boolean used;
    private volatile boolean running;

    OutboxLifecycle(
            ConfigurableApplicationContext context,
            OutboxProperties properties,
            ObjectProvider<StorageProvider> storage) {
        if (properties.getMaxPending() < 1) {
            throw new InvalidSetupException(
                    "messaging.outbox.max-pending is " + properties.getMaxPending() + ".", "Set it to 1 or more.");
        }
        this.context = context;
        this.storage = SingletonSupplier.of(storage::getObject);
        this.name = name(properties, context.getEnvironment());
        this.backlog = new Backlog(properties.getMaxPending());
        this.broker = new KafkaBroker(() -> producerFactory().getConfigurationProperties(), Clock.systemUTC());
        this.writer = SingletonSupplier.of(() -> this.storage.get().get().outboxWriter(name, this::wake));
    }

    static String name(OutboxProperties properties, Environment environment) {
        Binder binder = Binder.get(environment);
        String name = Stream.of(
                        properties.getName(),
                        environment.getProperty("spring.application.name"),
                        binder.bind("spring.kafka.consumer.group-id", String.class)
                                .orElse(null))
                .filter(StringUtils::hasText)
                .findFirst()
                .orElse("application")
                .strip();
        return name.substring(0, Math.min(name.length(), MAX_NAME_LENGTH));
    }

    String name() {
        return name;
    }

    Backlog backlog() {
        return backlog;
    }

    Cluster cluster(String topic) {
        return broker.cluster(topic);
    }

    /** Whether the test kit is in charge, so that nothing may connect to Kafka. */
    boolean isDriven() {
        return context.getBeanProvider(LaneDriver.class).getIfAvailable() != null;
    }

    ProducerFactory<?, ?> producerFactory() {
        ProducerFactory<?, ?> factory =
                context.getBeanProvider(ProducerFactory.class).getIfUnique();
        if (factory == null) {
            throw new InvalidSetupException(
                    "The outbox and messaging.dead-letter.topic take their brokers and security from the application's"
                            + " ProducerFactory, but the application has none, or several.",
                    "Define one ProducerFactory bean, or mark one as @Primary.");
        }
        return factory;
    }

    /** @throws OutboxUnavailableException if the store cannot be opened now */
    OutboxWriter writer() {
        try {
            return writer.get();
        } catch (StoreException e) {
            throw new OutboxUnavailableException(String.valueOf(e.getMessage()), e.getCause());
        }
    }

    /** Before the relay runs there is nobody to wake, and its first count finds the records. */
    private void wake(String topic, long added) {
        RelayThreads current = threads;
        if (current != null) {
            current.committed(topic, added);
        }
    }

    /** Says that the application may send. */
    void use() {
        used = true;
        startRelay();
    }

    @Override
    public void start() {
        if (used) {
            storage.get().openForOutbox();
        }
        running = true;
        startRelay();
    }

    private void startRelay() {
        if (!running || !used || isDriven()) {
            return;
        }
        StorageProvider tables = storage.get();
        RelayListener listener =
                context.getBeanProvider(RelayListener.class).getIfAvailable(() -> new RelayListener() {});
        synchronized (this) {
            if (running && threads == null) {
                RelayThreads started = new RelayThreads(new RelayContext(
                        ProcessHandle.current().pid() + " " + UUID.randomUUID(),
                        () -> tables.get().outbox(name),
                        broker,
                        backlog,
                        listener,
                        Clock.systemUTC()));
                threads = started;
                started.start();
            }
        }
    }

    @Override
    public synchronized void stop() {
        running = false;
        RelayThreads current = threads;
        if (current != null) {
            current.stop();
            threads = null;
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return Integer.MIN_VALUE / 2;
    }

    @Override
    public void close() {
        broker.close();
    }
}
