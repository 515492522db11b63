package io.messagingfailure.internal.autoconfigure.properties;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One rule: the retries in place, then the scheduled retries, then the end. */
public class RuleProperties {

    /** Name of the exception class that the rule is for, with its subclasses. */
    private @Nullable String exception;

    /** Delays after which the whole batch runs again in place. */
    private List<Duration> retry = new ArrayList<>();

    /** Delays after which the message runs again from the inbox. */
    private List<Duration> scheduleRetry = new ArrayList<>();

    /** What follows the retries. After retries the default is dead-letter. */
    private @Nullable Then then;

    public @Nullable String getException() {
        return exception;
    }

    public void setException(@Nullable String exception) {
        this.exception = exception;
    }

    public List<Duration> getRetry() {
        return retry;
    }

    public void setRetry(List<Duration> retry) {
        this.retry = retry;
    }

    public List<Duration> getScheduleRetry() {
        return scheduleRetry;
    }

    public void setScheduleRetry(List<Duration> scheduleRetry) {
        this.scheduleRetry = scheduleRetry;
    }

    public @Nullable Then getThen() {
        return then;
    }

    public void setThen(@Nullable Then then) {
        this.then = then;
    }

    /** How a rule ends. */
    public enum Then {
        /** Keep the message as a dead letter. */
        DEAD_LETTER,
        /** Drop the message. */
        DISCARD,
        /** Find the message and dead-letter it; the rule has no retries. */
        ISOLATE_BATCH_MEMBERS
    }
}
