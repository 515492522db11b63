package io.messagingfailure.internal.lane;

import io.messagingfailure.TransactionHook;
import io.messagingfailure.deadletter.DeadLetterInterceptor;
import io.messagingfailure.internal.port.Control;
import io.messagingfailure.internal.port.Handler;
import io.messagingfailure.internal.port.LaneListener;
import io.messagingfailure.internal.port.Source;
import io.messagingfailure.internal.port.Store;
import io.messagingfailure.rules.FailureRuleRegistry;
import io.messagingfailure.rules.Rule;
import java.time.InstantSource;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a lane works with.
 *
 * @param control the latest that operators have asked, or null until it has been read once
 * @param breaker shared by the handler's lanes
 * @param gate shared by all lanes of the process
 */
public record LaneContext(
        LaneSettings settings,
        FailureRuleRegistry rules,
        Handler handler,
        TransactionHook hook,
        DeadLetterInterceptor interceptor,
        Source source,
        Store store,
        Supplier<@Nullable Control> control,
        LaneListener listener,
        FailureRatioBreaker breaker,
        QuarantineGate gate,
        InstantSource clock,
        RandomGenerator random) {

    long now() {
        return clock.millis();
    }

    Rule match(Throwable failure) {
        return rules.match(settings.handler(), failure);
    }

    /** How every log line begins. */
    String subject() {
        return "Handler '" + settings.handler() + "'";
    }
}
