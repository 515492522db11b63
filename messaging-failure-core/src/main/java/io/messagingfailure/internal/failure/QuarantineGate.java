package io.messagingfailure.internal.failure;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Lets one quarantined lane of the process call at a time, so that a crash strikes one message and not several. */
public final class QuarantineGate {

    private @Nullable Object holder;
    private long expiresAt;

    /** The turn expires by itself, so that a call that hangs does not hold up the other lanes for ever. */
    public synchronized boolean tryEnter(Object lane, long now, Duration timeout) {
        if (holder != null && now < expiresAt) {
            return false;
        }
        holder = lane;
        expiresAt = now + timeout.toMillis();
        return true;
    }

    public synchronized void leave(Object lane) {
        if (lane.equals(holder)) {
            holder = null;
        }
    }
}
