package io.messagingfailure.internal.runtime;

import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.springframework.core.task.VirtualThreadTaskExecutor;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Makes the executors of parallel calls. They need no closing. */
public final class WorkerThreads {

    private static final long IDLE_SECONDS = 10;

    private WorkerThreads() {}

    /** If {@code virtual}, each call gets a virtual thread, which needs Java 21. */
    public static Executor of(String handler, boolean virtual) {
        String prefix = handler + "-worker-";
        if (virtual) {
            ThreadFactory threads = new VirtualThreadTaskExecutor(prefix).getVirtualThreadFactory();
            return call -> quiet(threads.newThread(call)).start();
        }
        CustomizableThreadFactory threads = new CustomizableThreadFactory(prefix);
        // A handler that is stuck must not keep the process from ending.
        threads.setDaemon(true);
        return new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                call -> quiet(threads.newThread(call)));
    }

    /** All that a call lets through is the error that ends an abandoned thread. */
    private static Thread quiet(Thread thread) {
        thread.setUncaughtExceptionHandler((ended, abandoned) -> {});
        return thread;
    }
}
