package io.messagingfailure.simulation;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.messagingfailure.deadletter.DeadLetterInterceptor;
import io.messagingfailure.internal.failure.FailureRatioBreaker;
import io.messagingfailure.internal.port.LaneSettings;
import io.messagingfailure.internal.port.OnBypass;
import io.messagingfailure.rules.Backoff;
import io.messagingfailure.rules.FailureRuleCustomizer;
import io.messagingfailure.rules.FailureRuleRegistry;
import io.messagingfailure.rules.RetryDefaults;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The settings of a simulated application. They start as the product's defaults. */
public final class Setup {

    public int partitions = 1;
    public int lanes = 1;
    public int parallelism = 1;
    public int batchSize = 500;
    public long batchBytes = 8 << 20;
    public boolean takesOne;
    public Duration maxWait = Duration.ZERO;
    public Duration timeout = ofMinutes(5);
    public boolean transactional = true;
    public boolean commitsItself;
    public OnBypass onBypass = OnBypass.PAUSE;
    public int threshold = 10;
    public double failureRatio = 0.2;
    public Duration releaseAfter = ofHours(1);
    public boolean holdKey;
    public boolean replayOvertaken;
    public boolean inboxAlways;
    public int maxPending = 100_000;
    public RetryDefaults retries = RetryDefaults.STANDARD;
    public Supplier<FailureRatioBreaker> breaker = FailureRatioBreaker::off;
    public FailureRuleCustomizer rules = registry -> {};
    public DeadLetterInterceptor interceptor = letter -> letter;

    /** How long each call of the handler takes. */
    public long callMillis = 5;

    /** The most records that a consumer reads of one partition before it turns to the next. */
    public int fetchSize = 2_000;

    /** A safeguard to take away, to show that the checkers notice. */
    Sabotage sabotage = Sabotage.NONE;

    enum Sabotage {
        NONE,
        FENCE,
        KEY_CHECK,
        OVERTAKEN_CHECK,
        AWAITED_WRITE
    }

    public LaneSettings lane() {
        return new LaneSettings(
                World.HANDLER,
                takesOne ? batchSize : batchSize * parallelism,
                takesOne ? 1 : batchSize,
                parallelism,
                batchBytes,
                maxWait,
                timeout,
                transactional,
                onBypass,
                new Backoff(ofSeconds(1), 2, ofSeconds(30)),
                threshold,
                failureRatio,
                releaseAfter,
                holdKey,
                replayOvertaken || sabotage == Sabotage.OVERTAKEN_CHECK,
                List.of(ofMillis(50), ofMillis(250), ofSeconds(1), ofSeconds(2)),
                ofSeconds(30),
                inboxAlways,
                Math.max(1, maxPending / lanes));
    }

    FailureRuleRegistry registry() {
        FailureRuleRegistry registry = new FailureRuleRegistry();
        registry.bypassFor(SimHandler.GatewayDown.class);
        registry.on(SimHandler.Invalid.class).isolateBatchMembers();
        registry.on(SimHandler.Stale.class).discard();
        registry.on(SimHandler.Locked.class)
                .retry(ofMillis(50), ofMillis(250))
                .scheduleRetry(ofSeconds(5))
                .deadLetter();
        rules.customize(registry);
        registry.seal(none -> {}, retries, Map.of(World.HANDLER, retries));
        return registry;
    }

    @Override
    public String toString() {
        return partitions + " partitions, " + lanes + " lanes, batches of " + batchSize
                + (parallelism > 1 ? ", " + parallelism + " at once" : "") + (takesOne ? ", takes one" : "")
                + (inboxAlways ? ", inbox always" : "") + (holdKey ? ", hold-key" : "");
    }
}
