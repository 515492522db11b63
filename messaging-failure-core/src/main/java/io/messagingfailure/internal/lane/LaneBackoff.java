package io.messagingfailure.internal.lane;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.failure.Diagnosis;
import io.messagingfailure.internal.failure.FailureRatioBreaker;
import io.messagingfailure.internal.port.Failures;
import io.messagingfailure.internal.port.LaneContext;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.LostException;
import io.messagingfailure.internal.port.OnBypass;
import io.messagingfailure.internal.port.StopException;
import io.messagingfailure.internal.port.StoreException;
import io.messagingfailure.rules.Backoff;
import io.messagingfailure.rules.Rule;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Why a lane is not working although it has work, and until when. */
final class LaneBackoff {

    private static final Backoff STORE_BACKOFF = new Backoff(ofMillis(100), 2, ofSeconds(10));

    /** After a failure of the store, a lane with no work counts as recovered once it has gone this long without. */
    private static final long CALM_MILLIS = 2_000;

    private static final int LOSSES_BEFORE_BACKOFF = 3;

    private final LaneContext context;
    private final FailureRatioBreaker breaker;

    private @Nullable String bypassReason;
    private int bypasses;
    private long bypassUntil;
    private @Nullable String storeReason;
    private int storeFailures;
    private int losses;
    private long storeUntil;
    private volatile @Nullable Failure bypassCause;
    private volatile @Nullable Failure storeCause;

    LaneBackoff(LaneContext context, FailureRatioBreaker breaker) {
        this.breaker = breaker;
        this.context = context;
    }

    /** Until then the lane asks nothing of the store. */
    long storeUntil() {
        return storeUntil;
    }

    /** Until then the lane does not call the handler. */
    long handlerUntil() {
        return Math.max(bypassUntil, breaker.openUntil());
    }

    @Nullable
    String reason(long now) {
        if (storeReason != null) {
            return storeReason;
        }
        return now < breaker.openUntil()
                ? "Too large a share of messages failed"
                : bypassReason != null ? bypassReason : context.source().obstacle();
    }

    /** The failure that it waits for or has stopped at, if there is one. Any thread may ask. */
    @Nullable
    Failure cause() {
        Failure ofStore = storeCause;
        return ofStore != null ? ofStore : bypassCause;
    }

    /** @throws StopException if {@code on-bypass} says to stop */
    void bypassed(Rule rule) {
        if (context.now() < bypassUntil) {
            // Calls that were in flight together count once.
            return;
        }
        Throwable failure = rule.matched();
        context.debug("has a bypassed failure; " + rule, failure);
        String reason = "Bypassed " + Failures.summary(failure);
        bypassCause = new Diagnosis(failure, context.clock().instant()).full();
        stopUnlessPausing(reason);
        Duration delay = context.settings().bypassBackoff().delay(bypasses++);
        bypassReason = reason;
        bypassUntil = context.now() + delay.toMillis();
        context.warn("tries again in " + LaneContext.text(delay) + " and spends no retry. " + reason);
    }

    /** @throws StopException if the database is lost, which counts as a bypass, and {@code on-bypass} says to stop */
    void storeFailed(StoreException failure, int messages) {
        context.debug("has a failure of the store", failure);
        String reason = String.valueOf(failure.getMessage());
        storeCause = new Diagnosis(failure, context.clock().instant()).full();
        if (!context.store().isReachable()) {
            context.listener().counted(LaneListener.Count.BYPASSED, messages);
            reason = "Bypassed the loss of the store's database. " + reason;
            stopUnlessPausing(reason);
        }
        backOff(reason);
    }

    /** A rebalance explains one loss or two. More, with no batch done in between, must not become a busy loop. */
    void lost(LostException lost) {
        storeUntil = Math.max(storeUntil, context.now());
        if (++losses > LOSSES_BEFORE_BACKOFF) {
            backOff("Again and again it " + lost.getMessage()
                    + ". If a TransactionHook switches the schema, set messaging.jdbc.schema");
        }
    }

    void backOff(String reason) {
        Duration delay = STORE_BACKOFF.delay(storeFailures++);
        storeReason = reason;
        storeUntil = context.now() + delay.toMillis();
        context.error("tries again in " + LaneContext.text(delay) + " and blames no message. " + reason);
    }

    private void stopUnlessPausing(String reason) {
        if (context.settings().onBypass() != OnBypass.PAUSE) {
            throw new StopException(reason, context.settings().onBypass() == OnBypass.STOP_APPLICATION);
        }
    }

    /** A step of a batch has passed with no bypass. */
    void advanced(boolean batchEnded) {
        bypassReason = null;
        bypassCause = null;
        bypasses = 0;
        if (batchEnded) {
            storeRecovered();
        }
    }

    void idle(long now) {
        advanced(now >= storeUntil + CALM_MILLIS);
    }

    private void storeRecovered() {
        storeReason = null;
        storeCause = null;
        storeFailures = 0;
        losses = 0;
    }

    void tryAgainNow() {
        bypassUntil = 0;
        storeUntil = 0;
        breaker.close();
    }
}
