package io.messagingfailure.faults.app;

import io.messagingfailure.TransactionHook;
import org.jspecify.annotations.Nullable;

/** Keeps the gauge of the calls that have reached the handler, and whose transaction has not ended. */
final class OpenCalls implements TransactionHook {

    private static final ThreadLocal<Boolean> reachedHandler = ThreadLocal.withInitial(() -> false);
    private final Gauge.All gauges;

    OpenCalls(Gauge.All gauges) {
        this.gauges = gauges;
    }

    void handlerBegins() {
        reachedHandler.set(true);
        gauges.lastCallAt().set(System.currentTimeMillis());
        gauges.inTransaction().add(1);
    }

    @Override
    public void around(String handler, @Nullable String group, Runnable transaction) {
        try {
            transaction.run();
        } finally {
            gauges.inTransaction().add(reachedHandler.get() ? -1 : 0);
            reachedHandler.remove();
        }
    }
}
