package io.messagingfailure.internal.kafka.listener;

import io.messagingfailure.engine.control.HandlerState;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.StopException;
import io.messagingfailure.internal.runtime.HandlerRunner;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.kafka.KafkaException;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.util.Assert;

/**
 * Starts, stops and pauses an adopted listener's handler, in this instance only. The last words of its name tell
 * spring-kafka's {@code ContainerTestUtils.waitForAssignment} that it has no child containers.
 */
public final class AdoptedKafkaMessageListenerContainer implements MessageListenerContainer {

    private static final Log log = LogFactory.getLog(AdoptedKafkaMessageListenerContainer.class);

    private record Attached(HandlerRunner runner, Duration grace) {}

    private final MessageListenerContainer original;
    private final Executor threads;
    private volatile @Nullable Attached attached;
    private volatile boolean paused;
    private volatile @Nullable String unfit;

    /** Starts and stops run in turn on other threads, because the listener itself may ask for them. */
    private CompletableFuture<?> lastChange = CompletableFuture.completedFuture(null);

    private boolean lastChangeStarts;

    AdoptedKafkaMessageListenerContainer(MessageListenerContainer original) {
        this.original = original;
        this.threads = new SimpleAsyncTaskExecutor(original.getListenerId() + "-lifecycle-");
    }

    /** Connects it to its handler. A stop waits for a call as long as {@code grace}, and then interrupts it. */
    public void attach(HandlerRunner runner, Duration grace) {
        attached = new Attached(runner, grace);
    }

    /**
     * What operators have asked, with what was asked of this container.
     *
     * @throws StopException if the listener has shown that it cannot run as a handler
     */
    public @Nullable Control steer(@Nullable Control stored) {
        String reason = unfit;
        if (reason != null) {
            throw new StopException(reason, false);
        }
        return paused && stored != null
                ? new Control(true, stored.resumes(), stored.releases(), stored.revision(), stored.requests())
                : stored;
    }

    /** Stops the handler until the application starts again. */
    void stopAsUnfit(String reason) {
        unfit = reason;
    }

    @Override
    public void start() {
        Attached handler = attached;
        Assert.state(handler != null, "An adopted listener cannot start before all beans have been created");
        await(change(true, handler.runner()::start));
    }

    @Override
    public void stop() {
        await(beginStop());
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void stop(Runnable callback) {
        beginStop().whenComplete((result, failure) -> callback.run());
    }

    private synchronized CompletableFuture<?> beginStop() {
        Attached handler = attached;
        if (handler == null || !isRunning()) {
            return lastChangeStarts ? CompletableFuture.completedFuture(null) : lastChange;
        }
        handler.runner().beginStop(handler.grace());
        return change(false, handler.runner()::stop);
    }

    private synchronized CompletableFuture<?> change(boolean starts, Runnable step) {
        lastChangeStarts = starts;
        lastChange = lastChange.exceptionally(failure -> null).thenRunAsync(step, threads);
        return lastChange;
    }

    /** As long as spring-kafka's container waits for a stop. */
    private void await(CompletableFuture<?> change) {
        try {
            change.get(getContainerProperties().getShutdownTimeout(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (TimeoutException e) {
            log.info("The listener '" + getListenerId() + "' goes on starting or stopping in the background");
        } catch (ExecutionException e) {
            throw new KafkaException("The listener '" + getListenerId() + "' could not start or stop", e.getCause());
        }
    }

    private HandlerState state() {
        Attached handler = attached;
        return handler == null
                ? HandlerState.NOT_STARTED
                : handler.runner().status().state();
    }

    @Override
    public synchronized boolean isRunning() {
        return lastChange.isDone() ? state() != HandlerState.NOT_STARTED : lastChangeStarts;
    }

    @Override
    public boolean isChildRunning() {
        return state() != HandlerState.NOT_STARTED;
    }

    @Override
    public boolean isInExpectedState() {
        return state().compareTo(HandlerState.STOPPED) < 0;
    }

    @Override
    public void pause() {
        paused = true;
    }

    @Override
    public void resume() {
        paused = false;
    }

    @Override
    public boolean isPauseRequested() {
        return paused;
    }

    @Override
    public boolean isContainerPaused() {
        Attached handler = attached;
        return paused && (handler == null || handler.runner().allLanesAre(HandlerState.PAUSED));
    }

    @Override
    public Collection<TopicPartition> getAssignedPartitions() {
        Attached handler = attached;
        return handler == null
                ? List.of()
                : handler.runner().assigned().stream()
                        .map(partition -> new TopicPartition(partition.topic(), partition.number()))
                        .toList();
    }

    /** The consumers' meters are in the application's {@code MeterRegistry}. */
    @Override
    public Map<String, Map<MetricName, ? extends Metric>> metrics() {
        return Map.of();
    }

    @Override
    public void setupMessageListener(Object messageListener) {
        throw new UnsupportedOperationException("The message listener of an adopted listener cannot be replaced");
    }

    @Override
    public boolean isAutoStartup() {
        return original.isAutoStartup();
    }

    @Override
    public void setAutoStartup(boolean autoStartup) {
        original.setAutoStartup(autoStartup);
    }

    @Override
    public int getPhase() {
        return original.getPhase();
    }

    @Override
    public ContainerProperties getContainerProperties() {
        return original.getContainerProperties();
    }

    @Override
    public @Nullable String getGroupId() {
        return original.getGroupId();
    }

    @Override
    public String getListenerId() {
        return original.getListenerId();
    }

    @Override
    public @Nullable String getMainListenerId() {
        return null;
    }

    @Override
    public byte @Nullable [] getListenerInfo() {
        return original.getListenerInfo();
    }
}
