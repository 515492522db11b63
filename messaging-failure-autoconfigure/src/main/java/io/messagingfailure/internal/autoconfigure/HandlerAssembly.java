package io.messagingfailure.internal.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.messagingfailure.TransactionHook;
import io.messagingfailure.deadletter.DeadLetterInterceptor;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.autoconfigure.properties.BatchProperties;
import io.messagingfailure.internal.call.Workers;
import io.messagingfailure.internal.failure.FailureRatioBreaker;
import io.messagingfailure.internal.failure.QuarantineGate;
import io.messagingfailure.internal.json.JsonLibrary;
import io.messagingfailure.internal.kafka.ConsumerSettings;
import io.messagingfailure.internal.kafka.IdleLanes;
import io.messagingfailure.internal.kafka.KafkaFeed;
import io.messagingfailure.internal.kafka.Topics;
import io.messagingfailure.internal.kafka.handler.HandlerMethod;
import io.messagingfailure.internal.kafka.handler.InvalidHandlerException;
import io.messagingfailure.internal.kafka.handler.MethodHandler;
import io.messagingfailure.internal.kafka.handler.RecordReader;
import io.messagingfailure.internal.kafka.listener.AdoptedListener;
import io.messagingfailure.internal.kafka.listener.ListenerHandler;
import io.messagingfailure.internal.lane.Lane;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.Feed;
import io.messagingfailure.internal.port.Handler;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LaneSettings;
import io.messagingfailure.internal.port.Source;
import io.messagingfailure.internal.port.Store;
import io.messagingfailure.internal.runtime.HandlerObserver;
import io.messagingfailure.internal.runtime.HandlerRunner;
import io.messagingfailure.internal.runtime.LaneDriver;
import io.messagingfailure.internal.runtime.LaneFactory;
import io.messagingfailure.internal.runtime.Observers;
import io.messagingfailure.internal.runtime.WorkerThreads;
import io.messagingfailure.outbox.Outbox;
import io.messagingfailure.rules.FailureRuleRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.util.function.SingletonSupplier;

/** Builds the runner of each handler from its definition and the application's beans. */
final class HandlerAssembly {

    private static final Set<Integer> JOINING = Set.of(
            TransactionDefinition.PROPAGATION_REQUIRED,
            TransactionDefinition.PROPAGATION_SUPPORTS,
            TransactionDefinition.PROPAGATION_MANDATORY,
            TransactionDefinition.PROPAGATION_NESTED);

    private final ConfigurableApplicationContext context;
    private final FailureRuleRegistry rules;
    private final StorageProvider storage;
    private final boolean allowInMemory;
    private final List<HandlerInfo> allHandlers;
    private final Supplier<JsonLibrary> mapper;
    private final TransactionHook hook;
    private final DeadLetterInterceptor interceptor;
    private final List<HandlerObserver> observers;
    private final QuarantineGate gate = new QuarantineGate();

    HandlerAssembly(
            ConfigurableApplicationContext context,
            FailureRuleRegistry rules,
            StorageProvider storage,
            boolean allowInMemory,
            List<HandlerInfo> allHandlers) {
        this.context = context;
        this.rules = rules;
        this.storage = storage;
        this.allowInMemory = allowInMemory;
        this.allHandlers = allHandlers;
        this.mapper = SingletonSupplier.of(() -> PayloadMapper.of(context));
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
        LaneSettings lane = settings.lane(settings.parallelism());
        if (lane.transactional()) {
            refuseIgnoredIsolation(definition);
            refuseRetryAdvice(definition);
        }
        // A retention that is out of range fails the start-up.
        settings.deduplicationRetention();
        FailureRatioBreaker breaker = settings.breaker();
        Observers listener = new Observers(info, observers);
        ConsumerSettings consumer = new ConsumerSettings(
                info,
                definition.consumerConfig(),
                definition.consumerFactory(),
                lane.batchSize(),
                lane.batchBytes(),
                allowInMemory,
                allHandlers,
                new IdleLanes(info, definition.concurrency()));
        definition
                .listener()
                .filter(AdoptedListener::mayReply)
                .ifPresent(replying -> replying.replyThrough(
                        context.getBean(Outbox.class),
                        context.getBean(OutboxLifecycle.class).producerFactory(),
                        storage.transactions()));
        // A deserializer that cannot work fails the start-up, even if the handler starts later.
        handler(definition).close();

        LaneDriver driver = context.getBeanProvider(LaneDriver.class).getIfAvailable();
        if (driver != null) {
            driver.adopt(
                    info,
                    listener,
                    (source, control) ->
                            laneContext(definition, settings.lane(1), source, control, listener, driver.clock()),
                    parts -> new Lane(parts, settings.breaker(), gate, new Workers(1, Runnable::run)));
        }

        Workers workers = new Workers(
                Math.max(lane.parallelism(), definition.concurrency()),
                WorkerThreads.of(info.name(), VirtualThreads.wanted(context.getEnvironment())));
        LaneFactory lanes = (index, instance, control) -> {
            Feed feed = new KafkaFeed(
                    consumer, index, instance, storage.get().positions(info.group()), topics, Clock.systemUTC());
            LaneContext parts = laneContext(definition, lane, feed.source(), control, listener, Clock.systemUTC());
            return new LaneFactory.Parts(new Lane(parts, breaker, gate, workers), feed, parts.handler()::close);
        };
        return new HandlerRunner(
                info,
                driver == null ? definition.concurrency() : 0,
                lane.parallelism(),
                lanes,
                () -> storage.get().control(info.group(), info.name()),
                listener::stateChanged,
                this::closeApplication);
    }

    private void refuseIgnoredIsolation(HandlerDefinition definition) {
        TransactionAttribute asked = definition.method().transactionAttribute();
        if (asked != null
                && asked.getIsolationLevel() != TransactionDefinition.ISOLATION_DEFAULT
                && JOINING.contains(asked.getPropagationBehavior())
                && storage.isManagedBy(asked.getQualifier())) {
            throw new InvalidHandlerException(
                    "The handler " + definition.method() + " sets an isolation in @Transactional, which has no effect"
                            + " because it joins the lane's transaction.",
                    "Remove the isolation, and lock the rows that need it. Or set messaging.handlers."
                            + definition.name() + ".batch.transactional=false, which gives the handler a transaction"
                            + " of its own and makes its writes at least once.");
        }
    }

    private static void refuseRetryAdvice(HandlerDefinition definition) {
        definition.method().retryAnnotation().ifPresent(annotation -> {
            throw new InvalidHandlerException(
                    "The handler " + definition.method() + " has " + annotation + ". That acts inside the lane's"
                            + " transaction, so what a failed attempt wrote would commit.",
                    "Remove it, and let the failure rules retry, which roll back first. By default they retry three times."
                            + " For your own delays, declare a FailureRuleCustomizer bean with rules.forHandler(\""
                            + definition.name()
                            + "\").on(YourException.class).retry(Duration.ofMillis(100)).deadLetter().");
        });
    }

    private LaneContext laneContext(
            HandlerDefinition definition,
            LaneSettings lane,
            Source source,
            Supplier<@Nullable Control> control,
            Observers listener,
            Clock clock) {
        HandlerInfo info = definition.info();
        HandlerSettings settings = new HandlerSettings(definition);

        Duration idRetention = settings.deduplicationRetention();
        Store store = DeadLetterTopics.of(definition)
                .map(destination -> storage.get()
                        .publishingStore(
                                info.group(),
                                info.name(),
                                lane.timeout(),
                                idRetention,
                                DeadLetterTopics.copier(destination, context.getBean(OutboxLifecycle.class))))
                .orElseGet(() -> storage.get().store(info.group(), info.name(), lane.timeout(), idRetention));
        return new LaneContext(
                lane,
                rules,
                handler(definition),
                hook,
                interceptor,
                source,
                store,
                definition.method() instanceof AdoptedListener adopted
                        ? () -> adopted.container().steer(control.get())
                        : control,
                listener,
                clock,
                new Random());
    }

    /** With deserializers of its own, which the caller must close. */
    Handler handler(HandlerDefinition definition) {
        if (definition.method() instanceof AdoptedListener listener) {
            RecordReader reader = new RecordReader(
                    listener,
                    definition.consumerFactory(),
                    definition.consumerConfig(),
                    definition.overriddenKeys(),
                    requireNonNull(context.getClassLoader()));
            return new ListenerHandler(
                    listener,
                    reader,
                    definition.info().group(),
                    definition.properties().getBatch().isTransactional());
        }
        return MethodHandler.create(
                (HandlerMethod) definition.method(),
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
