package io.messagingfailure.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.TransactionHook;
import io.messagingfailure.autoconfigure.properties.BatchProperties;
import io.messagingfailure.deadletter.DeadLetterInterceptor;
import io.messagingfailure.engine.FailureRatioBreaker;
import io.messagingfailure.engine.Lane;
import io.messagingfailure.engine.LaneContext;
import io.messagingfailure.engine.LaneSettings;
import io.messagingfailure.engine.QuarantineGate;
import io.messagingfailure.engine.port.Feed;
import io.messagingfailure.engine.port.Store;
import io.messagingfailure.engine.runtime.HandlerInfo;
import io.messagingfailure.engine.runtime.HandlerObserver;
import io.messagingfailure.engine.runtime.HandlerRunner;
import io.messagingfailure.engine.runtime.LaneFactory;
import io.messagingfailure.engine.runtime.Observers;
import io.messagingfailure.jdbc.JdbcStorage;
import io.messagingfailure.kafka.ConsumerSettings;
import io.messagingfailure.kafka.KafkaFeed;
import io.messagingfailure.kafka.Topics;
import io.messagingfailure.kafka.handler.MethodHandler;
import io.messagingfailure.rules.FailureRuleRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.json.JsonMapper;

/** Builds the runner of each handler from its definition and the application's beans. */
final class HandlerAssembly {

    private final ConfigurableApplicationContext context;
    private final FailureRuleRegistry rules;
    private final Supplier<JdbcStorage> storage;
    private final boolean allowInMemory;
    private final List<HandlerInfo> allHandlers;
    private final JsonMapper mapper;
    private final TransactionHook hook;
    private final DeadLetterInterceptor interceptor;
    private final List<HandlerObserver> observers;
    private final QuarantineGate gate = new QuarantineGate();

    HandlerAssembly(
            ConfigurableApplicationContext context,
            FailureRuleRegistry rules,
            Supplier<JdbcStorage> storage,
            boolean allowInMemory,
            List<HandlerInfo> allHandlers) {
        this.context = context;
        this.rules = rules;
        this.storage = storage;
        this.allowInMemory = allowInMemory;
        this.allHandlers = allHandlers;
        this.mapper = context.getBeanProvider(JsonMapper.class).getIfUnique(JsonMapper::shared);
        this.observers =
                context.getBeanProvider(HandlerObserver.class).orderedStream().toList();
        this.hook = context.getBeanProvider(TransactionHook.class)
                .orderedStream()
                .reduce((outer, inner) -> (handler, group, transaction) ->
                        outer.around(handler, group, () -> inner.around(handler, group, transaction)))
                .orElse((handler, group, transaction) -> transaction.run());
        this.interceptor = context.getBeanProvider(DeadLetterInterceptor.class)
                .orderedStream()
                .reduce(
                        letter -> letter,
                        (first, next) -> letter -> requireNonNull(
                                next.intercept(first.intercept(letter)), "A DeadLetterInterceptor returned null"));
    }

    HandlerRunner runner(HandlerDefinition definition, Topics topics) {
        HandlerInfo info = definition.info();
        HandlerSettings settings = new HandlerSettings(definition);
        LaneSettings lane = settings.lane();
        Duration idRetention = settings.deduplicationRetention();
        FailureRatioBreaker breaker = settings.breaker();
        Observers listener = new Observers(info, observers);
        ConsumerSettings consumer = new ConsumerSettings(
                info,
                definition.consumerConfig(),
                definition.consumerFactory(),
                lane.batchSize(),
                lane.batchBytes(),
                allowInMemory,
                allHandlers);
        // A deserializer that cannot work fails the start-up, even if the handler starts later.
        handler(definition).close();

        LaneFactory lanes = (index, instance, control) -> {
            Store store = storage.get().store(info.group(), info.name(), lane.timeout(), idRetention);
            Feed feed = new KafkaFeed(
                    consumer, index, instance, storage.get().positions(info.group()), topics, Clock.systemUTC());
            MethodHandler handler = handler(definition);
            LaneContext parts = new LaneContext(
                    lane,
                    rules,
                    handler,
                    hook,
                    interceptor,
                    feed.source(),
                    store,
                    control,
                    listener,
                    breaker,
                    gate,
                    Clock.systemUTC(),
                    new Random());
            return new LaneFactory.Parts(new Lane(parts), feed, handler::close);
        };
        return new HandlerRunner(
                info,
                definition.concurrency(),
                lanes,
                () -> storage.get().control(info.group(), info.name()),
                listener::stateChanged,
                this::closeApplication);
    }

    private MethodHandler handler(HandlerDefinition definition) {
        return MethodHandler.create(
                definition.method(),
                definition.consumerFactory(),
                definition.consumerConfig(),
                definition.overriddenKeys(),
                mapper,
                definition.selectors(),
                definition.properties().getBatch().getTombstones() == BatchProperties.Tombstones.SKIP,
                requireNonNull(context.getClassLoader()));
    }

    /** Closing waits for the handler's supervisor, so it needs a thread of its own. */
    private void closeApplication() {
        Thread thread = new Thread(context::close, "messaging-stop-application");
        thread.setDaemon(false);
        thread.start();
    }
}
