package io.messagingfailure.internal.kafka.listener;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.support.Acknowledgment;

/** What a listener acknowledges one call with. Returning is what finishes a record, so this only takes notes. */
final class CallAcknowledgment implements Acknowledgment {

    private final Thread caller = Thread.currentThread();
    private final Runnable ifLate;
    private volatile boolean used;
    private volatile boolean returned;
    private volatile @Nullable RuntimeException nack;

    /** @param ifLate runs if another thread uses it after the listener has returned */
    CallAcknowledgment(Runnable ifLate) {
        this.ifLate = ifLate;
    }

    @Override
    public void acknowledge() {
        used = true;
        // The caller's own thread may acknowledge after the commit, when the work is done.
        if (returned && !Thread.currentThread().equals(caller)) {
            ifLate.run();
        }
    }

    @Override
    public void acknowledge(int index) {
        acknowledge();
    }

    @Override
    public void nack(Duration sleep) {
        fail(new NackException(sleep));
    }

    @Override
    public void nack(int index, Duration sleep) {
        fail(new BatchListenerFailedException("The listener called nack", new NackException(sleep), index));
    }

    private synchronized void fail(RuntimeException failure) {
        used = true;
        if (returned) {
            ifLate.run();
        } else if (nack == null) {
            nack = failure;
        }
    }

    /** Ends the call, and gives the failure that a {@code nack} stands for. */
    synchronized @Nullable RuntimeException end() {
        returned = true;
        return nack;
    }

    boolean wasUsed() {
        return used;
    }
}
