package io.messagingfailure.internal.autoconfigure.properties;

import io.messagingfailure.internal.port.OnBypass;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationUnit;

/** What becomes of messages that fail. */
public class DeadLetterProperties {

    /** Scheduled retries of a failure that matches no rule. */
    private int maxRetries = 3;

    private final Backoff backoff = new Backoff();

    /** How long connection failures and the like are retried while other messages succeed. */
    private Duration transientRetryFor = Duration.ofHours(1);

    /** Names of exception classes that, with their subclasses, pass by themselves. They are retried as connection failures are. */
    private List<String> transientFor = new ArrayList<>();

    /** Names of exception classes that, with their subclasses, say nothing about the message. They spend no retry and make no dead letter. */
    private List<String> bypassFor = new ArrayList<>();

    /** What the handler does about a bypassed failure. */
    private OnBypass onBypass = OnBypass.PAUSE;

    /** Rules by exception type. Each beats a Java rule for the same type. */
    private List<RuleProperties> rules = new ArrayList<>();

    /** Isolate a failure that matches no rule by running the whole batch this many times and then each message by itself, instead of bisecting. */
    private @Nullable Integer probeIndividuallyAfter;

    private final OutageGuard outageGuard = new OutageGuard();

    private final Breaker breaker = new Breaker();

    /** Whether later messages of a key wait until its dead letter is replayed or discarded. */
    private boolean holdKey = false;

    /** Whether a dead letter is replayed even after a later message of its key has taken effect. For keys whose messages are independent events. */
    private boolean replayOvertaken = false;

    /** Delays between tries to write a dead letter. */
    private List<Duration> writeRetryDelays = new ArrayList<>(
            List.of(Duration.ofMillis(50), Duration.ofMillis(250), Duration.ofSeconds(1), Duration.ofSeconds(2)));

    /** How long a dead letter that could not be written, or whose copy Kafka refused, waits for the next round of tries. */
    private Duration redeliveryDelay = Duration.ofSeconds(30);

    /** Kafka topic to which each dead letter is also published, at least once. An empty name turns that off for a handler. */
    private @Nullable String topic;

    public @Nullable String getTopic() {
        return topic;
    }

    public void setTopic(@Nullable String topic) {
        this.topic = topic;
    }

    /** How long after its last failure a dead letter is purged, in days unless a unit is given. By default none is. */
    @DurationUnit(ChronoUnit.DAYS)
    private @Nullable Duration retention;

    public int getMaxRetries() {
        return maxRetries;
    }

    public void setMaxRetries(int maxRetries) {
        this.maxRetries = maxRetries;
    }

    public Backoff getBackoff() {
        return backoff;
    }

    public Duration getTransientRetryFor() {
        return transientRetryFor;
    }

    public void setTransientRetryFor(Duration transientRetryFor) {
        this.transientRetryFor = transientRetryFor;
    }

    public List<String> getTransientFor() {
        return transientFor;
    }

    public void setTransientFor(List<String> transientFor) {
        this.transientFor = transientFor;
    }

    public List<String> getBypassFor() {
        return bypassFor;
    }

    public void setBypassFor(List<String> bypassFor) {
        this.bypassFor = bypassFor;
    }

    public OnBypass getOnBypass() {
        return onBypass;
    }

    public void setOnBypass(OnBypass onBypass) {
        this.onBypass = onBypass;
    }

    public List<RuleProperties> getRules() {
        return rules;
    }

    public void setRules(List<RuleProperties> rules) {
        this.rules = rules;
    }

    public @Nullable Integer getProbeIndividuallyAfter() {
        return probeIndividuallyAfter;
    }

    public void setProbeIndividuallyAfter(@Nullable Integer probeIndividuallyAfter) {
        this.probeIndividuallyAfter = probeIndividuallyAfter;
    }

    public OutageGuard getOutageGuard() {
        return outageGuard;
    }

    public Breaker getBreaker() {
        return breaker;
    }

    public @Nullable Duration getRetention() {
        return retention;
    }

    public void setRetention(@Nullable Duration retention) {
        if (retention != null && (retention.toSeconds() < 1 || retention.toDays() > 36_500)) {
            throw new IllegalArgumentException(
                    "The retention must be from 1s to 36500d. Leave it out to purge nothing");
        }
        this.retention = retention;
    }

    public boolean isHoldKey() {
        return holdKey;
    }

    public void setHoldKey(boolean holdKey) {
        this.holdKey = holdKey;
    }

    public boolean isReplayOvertaken() {
        return replayOvertaken;
    }

    public void setReplayOvertaken(boolean replayOvertaken) {
        this.replayOvertaken = replayOvertaken;
    }

    public List<Duration> getWriteRetryDelays() {
        return writeRetryDelays;
    }

    public void setWriteRetryDelays(List<Duration> writeRetryDelays) {
        this.writeRetryDelays = writeRetryDelays;
    }

    public Duration getRedeliveryDelay() {
        return redeliveryDelay;
    }

    public void setRedeliveryDelay(Duration redeliveryDelay) {
        this.redeliveryDelay = redeliveryDelay;
    }

    /** The delays of the default rule and the transient rule. */
    public static class Backoff {

        /** Delay before the first retry. */
        private Duration initial = Duration.ofSeconds(1);

        /** Factor by which each delay exceeds the one before. */
        private double multiplier = 4;

        /** Longest delay before jitter, and the most that a Retry-After header can ask for. */
        private Duration max = Duration.ofMinutes(5);

        public Duration getInitial() {
            return initial;
        }

        public void setInitial(Duration initial) {
            this.initial = initial;
        }

        public double getMultiplier() {
            return multiplier;
        }

        public void setMultiplier(double multiplier) {
            this.multiplier = multiplier;
        }

        public Duration getMax() {
            return max;
        }

        public void setMax(Duration max) {
            this.max = max;
        }
    }

    /** Suspends a handler when everything fails and nobody has classified the failure. */
    public static class OutageGuard {

        /** Whether an unclassified failure becomes a dead letter only on evidence that the handler works. If not, transient-retry-for also runs while nothing succeeds. */
        private boolean enabled = true;

        /** Messages that must fail in a row to suspend a lane. One fewer may become dead letters with no success. */
        private int threshold = 10;

        /** Share of unclassified failures, above 0 and below 1, beyond which they are taken for a partial outage and not for poison. */
        private double failureRatio = 0.2;

        /** Time for which the guard holds messages before it dead-letters up to threshold that still fail. It does so again only after a success. */
        private Duration releaseAfter = Duration.ofHours(1);

        public boolean isEnabled() {
            return enabled;
        }

        public void setEnabled(boolean enabled) {
            this.enabled = enabled;
        }

        public int getThreshold() {
            return threshold;
        }

        public void setThreshold(int threshold) {
            this.threshold = threshold;
        }

        public double getFailureRatio() {
            return failureRatio;
        }

        public void setFailureRatio(double failureRatio) {
            this.failureRatio = failureRatio;
        }

        public Duration getReleaseAfter() {
            return releaseAfter;
        }

        public void setReleaseAfter(Duration releaseAfter) {
            this.releaseAfter = releaseAfter;
        }
    }

    /** Pauses a handler when too large a share of its messages fails. */
    public static class Breaker {

        /** Share of failed messages, from 0 to below 1, above which the handler pauses. Each instance counts for itself, and each message once. The breaker is off unless this is set. */
        private @Nullable Double failureRatio;

        /** Time over which the share is taken. */
        private Duration window = Duration.ofMinutes(1);

        /** Fewest messages in the window for the share to count. */
        private int minimumMessages = 20;

        /** How long the handler pauses. */
        private Duration pause = Duration.ofMinutes(1);

        public @Nullable Double getFailureRatio() {
            return failureRatio;
        }

        public void setFailureRatio(@Nullable Double failureRatio) {
            this.failureRatio = failureRatio;
        }

        public Duration getWindow() {
            return window;
        }

        public void setWindow(Duration window) {
            this.window = window;
        }

        public int getMinimumMessages() {
            return minimumMessages;
        }

        public void setMinimumMessages(int minimumMessages) {
            this.minimumMessages = minimumMessages;
        }

        public Duration getPause() {
            return pause;
        }

        public void setPause(Duration pause) {
            this.pause = pause;
        }
    }
}
