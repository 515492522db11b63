package io.messagingfailure.internal.autoconfigure;

import io.messagingfailure.internal.autoconfigure.properties.MessagingProperties;
import io.messagingfailure.internal.kafka.Topics;
import io.messagingfailure.internal.kafka.handler.InvalidHandlerException;
import io.messagingfailure.internal.kafka.handler.PayloadReader;
import io.messagingfailure.internal.kafka.listener.AdoptedListener;
import io.messagingfailure.internal.operations.Payloads;
import io.messagingfailure.internal.port.Handler;
import io.messagingfailure.internal.runtime.HandlerRunner;
import io.messagingfailure.internal.runtime.HandlerRunners;
import io.messagingfailure.internal.runtime.LaneDriver;
import io.messagingfailure.rules.FailureRuleCustomizer;
import io.messagingfailure.rules.FailureRuleRegistry;
import io.messagingfailure.rules.RetryDefaults;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.context.LifecycleProperties;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;

/**
 * Sets the handlers up once all beans exist, which is after Flyway and Liquibase have run, and starts and stops them
 * with the application.
 */
final class HandlerLifecycle
        implements HandlerRunners, SmartInitializingSingleton, SmartLifecycle, ApplicationListener<ContextClosedEvent> {

    private record Managed(HandlerDefinition definition, HandlerRunner runner, Topics topics, Supplier<Handler> code) {}

    private final ConfigurableApplicationContext context;
    private final MessagingProperties properties;
    private final StorageProvider storage;
    private volatile List<Managed> handlers = List.of();
    private volatile boolean running;

    HandlerLifecycle(ConfigurableApplicationContext context, MessagingProperties properties, StorageProvider storage) {
        this.context = context;
        this.properties = properties;
        this.storage = storage;
    }

    @Override
    public void afterSingletonsInstantiated() {
        try {
            List<HandlerDefinition> definitions =
                    new HandlerDefinitions(context.getBeanFactory(), context.getEnvironment()).resolve();
            HandlerAssembly assembly = new HandlerAssembly(
                    context,
                    sealedRules(definitions),
                    storage,
                    properties.getJdbc().isAllowInMemory(),
                    definitions.stream().map(HandlerDefinition::info).toList());
            List<Managed> managed = new ArrayList<>();
            for (HandlerDefinition definition : definitions) {
                Topics topics = new Topics(definition.consumerConfig());
                HandlerRunner runner = assembly.runner(definition, topics);
                managed.add(new Managed(definition, runner, topics, () -> assembly.handler(definition)));
                definition.listener().map(AdoptedListener::container).ifPresent(container -> {
                    container.attach(runner, grace());
                    container.setAutoStartup(definition.autoStartup());
                });
            }
            if (!managed.isEmpty()) {
                storage.openAtStartUp();
            }
            definitions.stream()
                    .filter(definition -> definition.parallelism() > 1
                            && new HandlerSettings(definition).lane(1).transactional())
                    .forEach(definition -> storage.adviseOnParallelCalls(definition.name()));
            handlers = List.copyOf(managed);
        } catch (InvalidHandlerException e) {
            throw new InvalidSetupException(String.valueOf(e.getMessage()), e.action(), e);
        }
    }

    private FailureRuleRegistry sealedRules(List<HandlerDefinition> definitions) {
        FailureRuleRegistry rules = context.getBean(FailureRuleRegistry.class);
        RetryDefaults defaults = HandlerSettings.retryDefaults(properties.getDeadLetter(), "");
        Map<String, RetryDefaults> byHandler = new HashMap<>();
        definitions.forEach(
                definition -> byHandler.put(definition.name(), new HandlerSettings(definition).retryDefaults()));
        try {
            context.getBeanProvider(FailureRuleCustomizer.class)
                    .orderedStream()
                    .forEach(customizer -> customizer.customize(rules));
            rules.seal(
                    new PropertyRules(properties.getDeadLetter(), definitions, context.getClassLoader()),
                    defaults,
                    byHandler);
        } catch (IllegalArgumentException e) {
            throw new InvalidSetupException(
                    e.getMessage() + ".",
                    "Correct the FailureRuleCustomizer beans or the messaging.dead-letter properties.",
                    e);
        }
        return rules;
    }

    @Override
    public List<HandlerRunner> all() {
        return handlers.stream().map(Managed::runner).toList();
    }

    /** Whether a {@link LaneDriver} runs the lanes, so that nothing may connect to Kafka. */
    boolean isDriven() {
        return context.getBeanProvider(LaneDriver.class).getIfAvailable() != null;
    }

    List<HandlerDefinition> definitions() {
        return handlers.stream().map(Managed::definition).toList();
    }

    HandlerDefinition definition(String name) {
        return managed(name).definition();
    }

    Topics topics(String name) {
        return managed(name).topics();
    }

    Payloads.Reader payloadReader() {
        return new PayloadReader(
                all().stream().map(HandlerRunner::info).toList(),
                name -> managed(name).code().get());
    }

    private Managed managed(String name) {
        return handlers.stream()
                .filter(handler -> handler.definition().name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    boolean anyDeduplicates() {
        return handlers.stream()
                .anyMatch(handler ->
                        !handler.definition().selectors().deduplicateBy().isEmpty());
    }

    @Override
    public void start() {
        running = true;
        if (isDriven()) {
            return;
        }
        // spring-kafka's registry starts the adopted listeners.
        handlers.stream()
                .filter(handler -> handler.definition().autoStartup()
                        && handler.definition().listener().isEmpty())
                .forEach(handler -> handler.runner().start());
    }

    /** Other beans may stop before the handlers do, and what fails then must blame no message. */
    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        if (event.getApplicationContext().equals(context)) {
            all().forEach(HandlerRunner::beginStop);
        }
    }

    /** It waits here, because Spring would go on to close the DataSource under a call and never interrupt that. */
    @Override
    public void stop() {
        Duration grace = grace();
        all().forEach(runner -> runner.beginStop(grace));
        all().forEach(HandlerRunner::stop);
        handlers.forEach(handler -> handler.topics().close());
        running = false;
    }

    private Duration grace() {
        return context.getBeanProvider(LifecycleProperties.class)
                .getIfAvailable(LifecycleProperties::new)
                .getTimeoutPerShutdownPhase();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return AbstractMessageListenerContainer.DEFAULT_PHASE;
    }
}
