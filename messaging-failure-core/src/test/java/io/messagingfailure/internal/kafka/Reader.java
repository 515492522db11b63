package io.messagingfailure.internal.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.jdbc.JdbcSettings;
import io.messagingfailure.internal.jdbc.JdbcStorage;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.Source;
import io.messagingfailure.support.TestDatabase;
import io.messagingfailure.support.TestKafka;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.aopalliance.intercept.MethodInterceptor;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.awaitility.core.ThrowingRunnable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

/** A real feed with a clock that moves in leaps. The test's thread plays its lane. */
final class Reader implements AutoCloseable {

    static final long MAX_BYTES = 1 << 20;

    final AtomicLong polls = new AtomicLong();
    final List<String> values = new ArrayList<>();
    final HandlerInfo handler;
    final Map<String, Object> config = new HashMap<>();
    volatile Runnable beforePoll = () -> {};
    volatile boolean skipPolls;
    Topics topics;
    KafkaFeed feed;
    Source source;

    private final AtomicLong ahead = new AtomicLong();
    private final HikariDataSource pool = TestDatabase.H2.create().pool(1);

    Reader(HandlerInfo handler) {
        this.handler = handler;
        with("bootstrap.servers=" + TestKafka.bootstrapServers(), "group.id=" + handler.group());
        with("auto.offset.reset=earliest", "enable.auto.commit=false", "allow.auto.create.topics=false");
        with("fetch.max.wait.ms=50", "reconnect.backoff.max.ms=200", "retry.backoff.max.ms=200");
    }

    static Reader of(String... topics) {
        return new Reader(new HandlerInfo("reader", TestKafka.uniqueName("group"), List.of(topics), null, false));
    }

    static Reader of(Pattern pattern) {
        return new Reader(new HandlerInfo("reader", TestKafka.uniqueName("group"), List.of(), pattern, false));
    }

    Reader with(String... properties) {
        for (String property : properties) {
            String[] pair = property.split("=", 2);
            config.put(pair[0], pair[1]);
        }
        return this;
    }

    Reader start() {
        var factory = new DefaultKafkaConsumerFactory<byte[], byte[]>(config);
        factory.addPostProcessor(this::watchPolls);
        Positions positions = JdbcStorage.open(
                        pool,
                        new JdbcTransactionManager(pool),
                        new JdbcSettings("messaging_", null, true, true),
                        Clock.systemUTC())
                .positions(handler.group());
        topics = new Topics(config);
        feed = new KafkaFeed(
                new ConsumerSettings(
                        handler, config, factory, 500, MAX_BYTES, true, List.of(handler), new IdleLanes(handler, 1)),
                0,
                "instance",
                positions,
                topics,
                () -> Instant.now().plusMillis(ahead.get()));
        source = feed.source();
        feed.start(() -> {});
        return this;
    }

    @SuppressWarnings("unchecked")
    private Consumer<byte[], byte[]> watchPolls(Consumer<byte[], byte[]> consumer) {
        ProxyFactory proxy = new ProxyFactory(Consumer.class, (MethodInterceptor) call -> {
            if (call.getMethod().getName().equals("poll")) {
                polls.incrementAndGet();
                beforePoll.run();
                if (skipPolls) {
                    Thread.sleep(50);
                    return ConsumerRecords.empty();
                }
            }
            return call.proceed();
        });
        proxy.setTarget(consumer);
        return (Consumer<byte[], byte[]>) proxy.getProxy();
    }

    void advance(Duration time) {
        ahead.addAndGet(time.toMillis());
    }

    /** Claims and lets go as a lane does, but stores no position, so each claim reads the log again. */
    void followGroup() {
        source.revoked().forEach(source::abandon);
        source.claim();
    }

    /** Reads on, and lets a second pass for each look, until the assertion holds. */
    void until(ThrowingRunnable assertion) {
        eventually(() -> {
            advance(ofSeconds(1));
            followGroup();
            for (Envelope record : source.take(500, MAX_BYTES)) {
                values.add(new String(record.value(), UTF_8));
            }
            assertion.run();
        });
    }

    void awaitObstacle(String... words) {
        until(() -> assertThat(source.obstacle()).contains(words));
        assertThat(feed.failure()).isNull();
    }

    void awaitReading(String value) {
        until(() -> {
            assertThat(values).contains(value);
            assertThat(source.obstacle()).isNull();
        });
        assertThat(feed.failure()).isNull();
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(ofSeconds(45))
                .pollDelay(Duration.ZERO)
                .pollInterval(ofMillis(50))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .untilAsserted(assertion);
    }

    @Override
    public void close() {
        if (feed != null) {
            feed.beginStop();
            feed.stop(false);
            topics.close();
        }
        pool.close();
    }
}
