package io.messagingfailure.internal.autoconfigure;

import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.internal.runtime.Chore;
import io.messagingfailure.internal.runtime.HandlerRunners;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Runs the {@link Chore} beans, each on a thread of its own, while the application has handlers and runs. */
final class Housekeeping implements SmartLifecycle {

    private static final Log log = LogFactory.getLog(Housekeeping.class);
    private static final long STOP_SECONDS = 5;

    private final ObjectProvider<Chore> chores;
    private final HandlerRunners handlers;
    private volatile @Nullable ScheduledExecutorService executor;

    Housekeeping(ObjectProvider<Chore> chores, HandlerRunners handlers) {
        this.chores = chores;
        this.handlers = handlers;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void start() {
        List<Chore> all =
                handlers.all().isEmpty() ? List.of() : chores.orderedStream().toList();
        CustomizableThreadFactory threads = new CustomizableThreadFactory("messaging-housekeeping-");
        threads.setDaemon(true);
        ScheduledExecutorService started = Executors.newScheduledThreadPool(all.size(), threads);
        for (Chore chore : all) {
            started.scheduleWithFixedDelay(
                    () -> run(chore, started), 0, chore.interval().toMillis(), TimeUnit.MILLISECONDS);
        }
        executor = started;
    }

    private static void run(Chore chore, ExecutorService executor) {
        try {
            boolean more = true;
            while (more && !executor.isShutdown()) {
                more = chore.runChunk();
            }
        } catch (StoreException e) {
            log.warn(e.getMessage() + " The next try is in " + chore.interval());
        } catch (RuntimeException | Error e) {
            log.error("Housekeeping failed with " + Failures.summaryWithFrames(e));
        }
    }

    /** It does not interrupt, which would close an H2 file for every other user too. */
    @Override
    public void stop() {
        ScheduledExecutorService stopping = executor;
        executor = null;
        if (stopping != null) {
            stopping.shutdown();
            try {
                stopping.awaitTermination(STOP_SECONDS, TimeUnit.SECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public boolean isRunning() {
        return executor != null;
    }
}
