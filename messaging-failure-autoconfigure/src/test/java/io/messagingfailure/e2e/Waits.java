package io.messagingfailure.e2e;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.awaitility.core.ThrowingRunnable;

/** Assertions about what other threads do. */
final class Waits {

    static final Duration PATIENCE = ofSeconds(25);

    private Waits() {}

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(ofMillis(50))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .untilAsserted(assertion);
    }

    /** Fails as soon as the assertion does. */
    static void throughout(Duration time, Runnable assertion) {
        long end = System.nanoTime() + time.toNanos();
        await().forever()
                .pollInterval(ofMillis(100))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .until(() -> {
                    assertion.run();
                    return System.nanoTime() - end >= 0;
                });
    }
}
