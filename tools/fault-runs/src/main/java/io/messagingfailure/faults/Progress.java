package io.messagingfailure.faults;

import static java.time.Duration.ofSeconds;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Reports and waits. */
final class Progress {

    /** How long anything may take that a healthy run does in seconds. */
    static final Duration PATIENCE = ofSeconds(60);

    /** Work for another thread. */
    interface Task {
        void run() throws IOException;
    }

    private Progress() {}

    static CompletableFuture<Void> inBackground(Task task) {
        return CompletableFuture.runAsync(
                () -> {
                    try {
                        task.run();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                work -> new Thread(work).start());
    }

    /** Whether the work is done. If it has failed, this throws what it threw. */
    static boolean hasSucceeded(CompletableFuture<Void> work) {
        if (!work.isDone()) {
            return false;
        }
        work.join();
        return true;
    }

    /** Prints a line with the time of day, as the logs have it. */
    @SuppressWarnings("AnnotateFormatMethod")
    static void say(String format, Object... arguments) {
        System.out.printf("%1$tT.%1$tL %2$s%n", LocalTime.now(ZoneId.systemDefault()), format.formatted(arguments));
    }

    static void pause(Duration duration) {
        long end = System.nanoTime() + duration.toNanos();
        for (long left = duration.toNanos(); left > 0; left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }

    /** @throws RunFailedException if the condition does not come to hold */
    static void await(String goal, Duration interval, BooleanSupplier condition) {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (!condition.getAsBoolean()) {
            if (Instant.now().isAfter(deadline)) {
                throw new RunFailedException("Waited " + PATIENCE.toSeconds() + " s in vain for " + goal);
            }
            pause(interval);
        }
    }
}
