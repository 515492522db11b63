package io.messagingfailure.internal.kafka;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.rules.Backoff;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.aopalliance.intercept.MethodInterceptor;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.listener.BatchConsumerAwareMessageListener;
import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * Runs a {@link ConsumerLoop} in a spring-kafka container, and replaces a consumer whose poll fails. After some failures
 * a consumer never joins its group again, and only returns empty polls.
 */
final class ConsumerContainer {

    private static final Log log = LogFactory.getLog(ConsumerContainer.class);
    private static final Duration POLL_TIMEOUT = ofMillis(100);
    private static final Backoff RETRY = new Backoff(ofMillis(500), 2, ofSeconds(10));

    /** A consumer that has lived this long is replaced after the shortest delay. */
    private static final long LONG_LIFE_NANOS = ofSeconds(30).toNanos();

    private final HandlerInfo handler;
    private final ConsumerLoop loop;
    private final Obstacles obstacles;
    private final ConsumerLoop.Stop stop;
    private final KafkaMessageListenerContainer<byte[], byte[]> container;
    private final CountDownLatch stopped = new CountDownLatch(1);

    // The thread of each consumer hands these on to that of the next.
    private @Nullable Consumer<?, ?> unclosed;
    private @Nullable Throwable pollFailure;
    private int replacements;

    ConsumerContainer(
            HandlerInfo handler,
            int index,
            ConsumerFactory<byte[], byte[]> factory,
            ConsumerLoop loop,
            Obstacles obstacles,
            ConsumerLoop.Stop stop) {
        this.handler = handler;
        this.loop = loop;
        this.obstacles = obstacles;
        this.stop = stop;
        factory.addPostProcessor(this::noticingFailures);
        container = new KafkaMessageListenerContainer<>(factory, properties(index, loop));
        container.setBeanName(handler.name() + "-" + index);
        container.setBatchInterceptor(ticking(loop));
        container.setCommonErrorHandler(endingOnErrors());
    }

    synchronized void start() {
        if (stopped.getCount() > 0) {
            obstacles.joining();
            container.start();
        }
    }

    synchronized void stop() {
        stopped.countDown();
        container.stop();
    }

    /** The whole life of a consumer's thread. */
    private void consume(Runnable polling) {
        long startedAt = System.nanoTime();
        pollFailure = null;
        try {
            polling.run();
        } finally {
            container.stop(false);
            // The container does not close a consumer that fails to unsubscribe.
            Utils.closeQuietly(unclosed, "a Kafka consumer");
            loop.consumerIsGone();
            if (pollFailure instanceof FencedInstanceIdException) {
                stop.because("Another consumer has taken its place in group '" + handler.group()
                        + "'. Give each instance a group.instance.id of its own");
            } else {
                replacements = System.nanoTime() - startedAt < LONG_LIFE_NANOS ? replacements : 0;
                replace();
            }
        }
    }

    private void replace() {
        try {
            while (!stopped.await(RETRY.delay(replacements++).toMillis(), TimeUnit.MILLISECONDS)) {
                log.warn("Handler '" + handler.name() + "' makes a new Kafka consumer");
                try {
                    start();
                    return;
                } catch (RuntimeException | Error e) {
                    log.error("Handler '" + handler.name() + "' cannot make a Kafka consumer: "
                            + Failures.summaryWithFrames(e));
                    obstacles.failed(e);
                }
            }
        } catch (InterruptedException e) {
            stop.because("The thread of its Kafka consumer was interrupted");
        }
    }

    /** The container ends on some failures, such as those of rights, without passing them on. */
    @SuppressWarnings("unchecked")
    private Consumer<byte[], byte[]> noticingFailures(Consumer<byte[], byte[]> consumer) {
        unclosed = consumer;
        ProxyFactory proxy = new ProxyFactory(Consumer.class, (MethodInterceptor) call -> {
            if (call.getMethod().getName().equals("close")) {
                unclosed = null;
            }
            try {
                return call.proceed();
            } catch (WakeupException | OffsetOutOfRangeException e) {
                throw e;
            } catch (RuntimeException | Error e) {
                if (call.getMethod().getName().equals("poll")) {
                    pollFailure = e;
                    obstacles.failed(e);
                }
                throw e;
            }
        });
        proxy.setTarget(consumer);
        return (Consumer<byte[], byte[]>) proxy.getProxy(getClass().getClassLoader());
    }

    private ContainerProperties properties(int index, ConsumerLoop loop) {
        ContainerProperties properties = handler.topicPattern() != null
                ? new ContainerProperties(handler.topicPattern())
                : new ContainerProperties(handler.topics().toArray(String[]::new));
        properties.setGroupId(handler.group());
        properties.setAckMode(ContainerProperties.AckMode.MANUAL);
        properties.setAssignmentCommitOption(ContainerProperties.AssignmentCommitOption.NEVER);
        properties.setPollTimeout(POLL_TIMEOUT.toMillis());
        properties.setNoPollThreshold((float) ofSeconds(30).dividedBy(POLL_TIMEOUT));

        properties.setMicrometerEnabled(false);
        properties.setConsumerRebalanceListener(loop);
        properties.setMessageListener((BatchConsumerAwareMessageListener<byte[], byte[]>)
                (records, consumer) -> loop.deliver(records, requireNonNull(consumer)));
        properties.setListenerTaskExecutor(new SimpleAsyncTaskExecutor(
                task -> new Thread(() -> consume(task), handler.name() + "-consumer-" + index)));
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

    /** The listener never throws, so only polling can fail. */
    private CommonErrorHandler endingOnErrors() {
        return new CommonErrorHandler() {
            @Override
            public void handleOtherException(
                    Exception failure,
                    Consumer<?, ?> consumer,
                    MessageListenerContainer ignored,
                    boolean batchListener) {
                if (failure instanceof OffsetOutOfRangeException outOfRange) {
                    loop.outOfRange(outOfRange, consumer);
                } else {
                    log.error("Handler '" + handler.name() + "' cannot poll, and tries again", failure);
                    container.stop(false);
                }
            }
        };
    }
}
