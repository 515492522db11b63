package io.messagingfailure.internal.port;

import io.messagingfailure.TransactionHook;
import io.messagingfailure.deadletter.DeadLetterInterceptor;
import io.messagingfailure.rules.FailureRuleRegistry;
import java.time.Duration;
import java.time.InstantSource;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.format.annotation.DurationFormat;
import org.springframework.format.datetime.standard.DurationFormatterUtils;

/**
 * Everything that a lane works with, and its log. Each line of that begins with the handler's name.
 *
 * @param control the latest that operators have asked, or null until it has been read once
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
        InstantSource clock,
        RandomGenerator random) {

    private static final Log log = LogFactory.getLog("io.messagingfailure.internal.lane.Lane");

    /** Writes a duration as it is written in properties. */
    public static String text(Duration duration) {
        return DurationFormatterUtils.print(duration, DurationFormat.Style.COMPOSITE);
    }

    public long now() {
        return clock.millis();
    }

    /** Only this level shows an exception's message, which may quote a payload. */
    public void debug(String text, Throwable failure) {
        log.debug(line(text), failure);
    }

    public void info(String text) {
        log.info(line(text));
    }

    public void warn(String text) {
        log.warn(line(text));
    }

    public void error(String text) {
        log.error(line(text));
    }

    private String line(String text) {
        return "Handler '" + settings.handler() + "' " + text;
    }
}
