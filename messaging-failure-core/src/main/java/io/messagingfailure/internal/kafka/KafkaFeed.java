package io.messagingfailure.internal.kafka;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.kafka.claim.Buffer;
import io.messagingfailure.internal.kafka.claim.ClaimingSource;
import io.messagingfailure.internal.port.Feed;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.Source;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.event.ConsumerStoppedEvent;
import org.springframework.kafka.listener.BatchConsumerAwareMessageListener;
import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * One lane's consumer, in a spring-kafka container of its own. None of it is a bean, so the application's own
 * listeners, error handlers and transaction managers neither affect it nor see it.
 */
public final class KafkaFeed implements Feed {

    private static final Log log = LogFactory.getLog(KafkaFeed.class);
    private static final Duration POLL_TIMEOUT = ofMillis(100);
    private static final Duration ERROR_PAUSE = ofMillis(500);
    private static final Duration AUTH_RETRY = ofSeconds(10);
    private static final int BUFFERED_BATCHES = 4;

    private final Buffer buffer;
    private final ConsumerMember member;
    private final KafkaMessageListenerContainer<byte[], byte[]> container;
    private final Source source;
    private volatile Runnable wakeLane = () -> {};
    private volatile @Nullable String failure;

    /** @param instance the same for the lanes that live and die together */
    public KafkaFeed(
            ConsumerSettings settings,
            int index,
            String instance,
            Positions positions,
            Topics topics,
            InstantSource clock) {
        Runnable wake = () -> wakeLane.run();
        buffer = new Buffer(
                settings.handler().group(),
                (int) Math.min(Integer.MAX_VALUE, (long) BUFFERED_BATCHES * settings.batchSize()),
                settings.batchBytes(),
                wake);
        MetadataUpdates updates = new MetadataUpdates(clock);
        member = new ConsumerMember(buffer, topics, settings, updates, clock);
        source = new ClaimingSource(
                settings.claiming(),
                buffer,
                member,
                positions,
                instance,
                () -> UUID.randomUUID().toString(),
                clock);
        PollBudget budget = new PollBudget(settings.batchBytes());
        LogWatch watch = new LogWatch(settings, buffer, topics, updates);
        ConsumerLoop loop = new ConsumerLoop(buffer, member, watch, budget, settings, wake, this::fail);
        container = new KafkaMessageListenerContainer<>(
                factory(settings, index, updates, budget), properties(settings.handler(), index, loop));
        container.setBeanName(settings.handler().name() + "-" + index);
        container.setBatchInterceptor(ticking(loop));
        container.setCommonErrorHandler(pausingOnErrors(settings.handler(), watch));
        container.setApplicationEventPublisher(event -> {
            if (event instanceof ConsumerStoppedEvent stopped
                    && stopped.getReason() != ConsumerStoppedEvent.Reason.NORMAL) {
                fail("Its Kafka consumer stopped (" + stopped.getReason() + "); the log has the cause");
            }
        });
    }

    private void fail(String reason) {
        failure = reason;
        member.close();
    }

    @SuppressWarnings("unchecked")
    private static ConsumerFactory<byte[], byte[]> factory(
            ConsumerSettings settings, int index, MetadataUpdates updates, PollBudget budget) {
        Map<String, Object> config = settings.laneConfig(index);
        budget.install(config);
        var factory = new DefaultKafkaConsumerFactory<>(config, updates, budget, false);
        var application = (ConsumerFactory<byte[], byte[]>) settings.applicationFactory();
        factory.setBeanName("messaging." + settings.handler().name());
        application.getListeners().forEach(factory::addListener);
        application.getPostProcessors().forEach(factory::addPostProcessor);
        return factory;
    }

    private static ContainerProperties properties(HandlerInfo handler, int index, ConsumerLoop loop) {
        ContainerProperties properties = handler.topicPattern() != null
                ? new ContainerProperties(handler.topicPattern())
                : new ContainerProperties(handler.topics().toArray(String[]::new));
        properties.setGroupId(handler.group());
        properties.setAckMode(ContainerProperties.AckMode.MANUAL);
        properties.setAssignmentCommitOption(ContainerProperties.AssignmentCommitOption.NEVER);
        properties.setPollTimeout(POLL_TIMEOUT.toMillis());
        properties.setNoPollThreshold((float) ofSeconds(30).dividedBy(POLL_TIMEOUT));
        properties.setAuthExceptionRetryInterval(AUTH_RETRY);
        properties.setMicrometerEnabled(false);
        properties.setConsumerRebalanceListener(loop);
        properties.setMessageListener((BatchConsumerAwareMessageListener<byte[], byte[]>)
                (records, consumer) -> loop.deliver(records, requireNonNull(consumer)));
        properties.setListenerTaskExecutor(
                new SimpleAsyncTaskExecutor(task -> new Thread(task, handler.name() + "-consumer-" + index)));
        return properties;
    }

    private static BatchInterceptor<byte[], byte[]> ticking(ConsumerLoop loop) {
        return new BatchInterceptor<>() {
            @Override
            public void setupThreadState(Consumer<?, ?> consumer) {
                try {
                    loop.tick(consumer);
                } catch (RuntimeException e) {
                    // The poll must go ahead, as it is what mends most of these.
                    log.debug("The consumer could not pause, resume or commit", e);
                }
            }

            @Override
            public ConsumerRecords<byte[], byte[]> intercept(
                    ConsumerRecords<byte[], byte[]> records, Consumer<byte[], byte[]> consumer) {
                return records;
            }
        };
    }

    /** The listener never throws, so only polling can fail. The default handler would then try again at once. */
    private static CommonErrorHandler pausingOnErrors(HandlerInfo handler, LogWatch watch) {
        return new CommonErrorHandler() {
            @Override
            public void handleOtherException(
                    Exception failure,
                    Consumer<?, ?> consumer,
                    MessageListenerContainer container,
                    boolean batchListener) {
                if (failure instanceof OffsetOutOfRangeException outOfRange) {
                    try {
                        watch.outOfRange(outOfRange, consumer);
                        return;
                    } catch (RuntimeException e) {
                        failure.addSuppressed(e);
                    }
                }
                log.error("Handler '" + handler.name() + "' cannot poll, and tries again", failure);
                try {
                    Thread.sleep(ERROR_PAUSE.toMillis());
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                }
            }
        };
    }

    @Override
    public Source source() {
        return source;
    }

    @Override
    public void start(Runnable wake) {
        wakeLane = wake;
        container.start();
    }

    @Override
    public void beginStop() {
        member.close();
    }

    @Override
    public void stop(boolean laneStuck) {
        buffer.laneIsGone(laneStuck);
        container.stop();
    }

    @Override
    public @Nullable String failure() {
        return failure;
    }
}
