package io.messagingfailure.test;

import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.engine.control.Status;
import io.messagingfailure.internal.jdbc.JdbcStorage;
import io.messagingfailure.internal.jdbc.Tables;
import io.messagingfailure.internal.json.JsonLibraries;
import io.messagingfailure.internal.json.JsonLibrary;
import io.messagingfailure.internal.runtime.Chore;
import io.messagingfailure.outbox.Outbox;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;

/**
 * Sends messages to the application's handlers and moves their clock. {@link AutoConfigureTestMessaging} makes it a
 * bean.
 *
 * <p>Everything runs on the calling thread, through the real decoder, rules and transaction, and has committed when a
 * method returns. So no method may be called inside a transaction, and the bean is not for several threads.
 */
public final class TestMessaging implements DisposableBean {

    private static final long MAX_STEP_MILLIS = 1_000;
    private static final Duration LONGEST_RETRIES = Duration.ofDays(31);
    private static final Duration PROBING = Duration.ofSeconds(31);

    private final TestLanes handlers;
    private final ObjectProvider<Supplier<JdbcStorage>> storage;
    private final ObjectProvider<Chore> chores;
    private final Supplier<JsonLibrary> mapper;
    private final BooleanSupplier usesOutbox;
    private final Map<String, Long> offsets = new HashMap<>();
    private List<TestLane> lanes = List.of();

    TestMessaging(
            TestLanes handlers,
            ObjectProvider<Supplier<JdbcStorage>> storage,
            ObjectProvider<Chore> chores,
            ConfigurableListableBeanFactory beans) {
        this.usesOutbox =
                () -> Stream.of(beans.getBeanNamesForType(Outbox.class)).anyMatch(beans::containsSingleton);
        this.handlers = handlers;
        this.storage = storage;
        this.chores = chores;
        this.mapper = () -> JsonLibraries.of(beans);
    }

    /**
     * Sends one message, and runs the handlers as far as they get without waiting for a retry.
     *
     * @param message a {@link TestMessage}, or just its value
     * @throws IllegalArgumentException if no handler reads the topic
     */
    public SentMessage send(String topic, Object message) {
        return sendBatch(topic, Collections.singletonList(message)).get(0);
    }

    /** Sends messages as {@link #send} does, but all before a handler runs, so that they arrive as one batch. */
    public List<SentMessage> sendBatch(String topic, List<?> messages) {
        requireNoTransaction();
        List<TestLane> readers =
                lanes.stream().filter(lane -> lane.info().reads(topic)).toList();
        Assert.isTrue(!readers.isEmpty(), () -> "No handler reads the topic '" + topic + "'. " + describeHandlers());
        List<Envelope> records = new ArrayList<>();
        long first = offsets.getOrDefault(topic, 0L);
        for (Object message : messages) {
            TestMessage complete = message instanceof TestMessage given ? given : TestMessage.of(message);
            records.add(complete.toRecord(topic, first + records.size(), handlers.time.millis(), mapper));
        }
        offsets.put(topic, first + records.size());

        List<SentMessage> sent = new ArrayList<>();
        for (Envelope record : records) {
            Map<String, Ledger.Entry> byHandler = new LinkedHashMap<>();
            readers.forEach(lane -> byHandler.put(lane.info().name(), lane.append(record)));
            sent.add(new SentMessage(record, byHandler));
        }
        run();
        readers.stream()
                .map(TestLane::batchWait)
                .filter(wait -> !wait.isZero())
                .max(Duration::compareTo)
                .ifPresent(this::advance);
        return List.copyOf(sent);
    }

    /** Does what is due now, such as a replay that the test has asked for. The clock stands still. */
    public void run() {
        requireNoTransaction();
        lanes.forEach(TestLane::readControl);
        work();
    }

    /** Moves the clock, and on the way does everything at the time when it is due. */
    public void advance(Duration time) {
        Assert.isTrue(!time.isNegative(), () -> "The clock cannot go back, but the time is " + time);
        run();
        Instant end = now().plus(time);
        while (now().isBefore(end)) {
            Instant next = lanes.stream().anyMatch(lane -> lane.hasWaiting() || lane.awaitsReplay())
                    ? now().plusMillis(work())
                    : end;
            handlers.time.set(next.isBefore(end) ? next : end);
        }
        work();
        chores.orderedStream().forEach(TestMessaging::finish);
    }

    /**
     * Moves the clock until no retry or replay is left. What time alone cannot finish stays {@link Fate#WAITING}: messages behind
     * a held key, and those of a handler that is paused, suspended or stopped, or cannot write a dead letter. A
     * suspended handler first gets half a minute to find out whether its outage is over.
     */
    public void finishRetries() {
        run();
        Map<TestLane, Integer> requeued = lanes.stream().collect(Collectors.toMap(lane -> lane, TestLane::requeued));
        Instant limit = now().plus(LONGEST_RETRIES);
        long wait = work();
        Instant probesEnd = now().plus(PROBING);
        while (true) {
            List<TestLane> able = lanes.stream()
                    .filter(lane -> Objects.equals(requeued.get(lane), lane.requeued()))
                    .toList();
            if (able.stream().anyMatch(lane -> lane.awaitsRetry() || lane.awaitsReplay())) {
                probesEnd = now().plus(PROBING);
            } else if (!now().isBefore(probesEnd) || able.stream().noneMatch(TestLane::awaitsProbe)) {
                return;
            }
            Assert.state(now().isBefore(limit), "Messages still wait after 31 days. To go further, use advance(time)");
            handlers.time.set(now().plusMillis(wait));
            wait = work();
        }
    }

    /**
     * What has been sent to the topic through the outbox and has committed, in order. That includes the copies for a
     * dead-letter topic. No handler gets these records.
     */
    public List<PublishedRecord> published(String topic) {
        return storage
                .getObject()
                .get()
                .tables()
                .query("select * from {outgoing} where topic = ? order by id", Tables::outgoing, topic)
                .stream()
                .map(record -> new PublishedRecord(record, mapper))
                .toList();
    }

    /** The handlers' time. Each test starts at the real time. */
    public Instant now() {
        return handlers.time.instant();
    }

    /** The state of a handler, with its reason. */
    public Status status(String handler) {
        return lanes.stream()
                .filter(lane -> lane.info().name().equals(handler))
                .findFirst()
                .orElseThrow(() ->
                        new IllegalArgumentException("There is no handler '" + handler + "'. " + describeHandlers()))
                .status();
    }

    /** Does all that is due, and returns the milliseconds until there may be more. */
    private long work() {
        long least = MAX_STEP_MILLIS;
        for (TestLane lane : lanes) {
            long wait = 0;
            while (wait == 0) {
                wait = lane.step();
            }
            least = Math.min(least, wait);
        }
        return least;
    }

    private static void finish(Chore chore) {
        boolean more = true;
        while (more) {
            more = chore.runChunk();
        }
    }

    private static void requireNoTransaction() {
        Assert.state(
                !TransactionSynchronizationManager.isActualTransactionActive(),
                "TestMessaging cannot run inside a transaction, because each call of a handler commits or rolls back"
                        + " its own. Remove @Transactional from the test, or set its propagation to NOT_SUPPORTED");
    }

    private String describeHandlers() {
        return lanes.isEmpty()
                ? "The test's context has no @BatchHandler, or messaging.enabled is false. A test slice such as"
                        + " @DataJpaTest runs no handlers: use @SpringBootTest"
                : lanes.stream()
                        .map(TestLane::info)
                        .map(info -> "'" + info.name() + "' reads "
                                + Objects.requireNonNullElse(info.topicPattern(), info.topics()))
                        .collect(Collectors.joining(", "));
    }

    /** Forgets every message, and starts each handler afresh. */
    void reset() {
        destroy();
        offsets.clear();
        handlers.time.set(Instant.ofEpochMilli(System.currentTimeMillis()));
        if (!handlers.recipes.isEmpty() || (usesOutbox.getAsBoolean() && storage.getIfAvailable() != null)) {
            JdbcStorage tables = storage.getObject().get();
            tables.erase();
            lanes = handlers.recipes.stream()
                    .map(recipe -> new TestLane(recipe, tables))
                    .toList();
            run();
        }
    }

    @Override
    public void destroy() {
        lanes.forEach(TestLane::close);
        lanes = List.of();
    }
}
