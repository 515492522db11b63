package io.messagingfailure.internal.kafka;

import static java.time.Duration.ofSeconds;

import io.messagingfailure.internal.port.Failures;
import java.time.Duration;
import java.time.InstantSource;
import org.apache.kafka.common.errors.ApiException;
import org.jspecify.annotations.Nullable;

/** Says what keeps a lane's consumer from reading, once that has lasted too long for a blip. Any thread may use it. */
final class Obstacles {

    /** For what Kafka says outright, such as a missing topic or a missing right. */
    static final Duration REFUSAL = ofSeconds(5);

    /** For no answer. It outlasts the election of a new leader. */
    static final Duration SILENCE = ofSeconds(20);

    /** It outlasts a rebalance that waits for a dead member, whose session takes 45 seconds by default. */
    private static final Duration ABSENCE = ofSeconds(50);

    /** A member whose polls have not failed for this long has recovered. */
    private static final Duration CALM = ofSeconds(10);

    private static final long NEVER = Long.MAX_VALUE;

    /** @param patience for how long it must be found again and again before it is reported */
    record Finding(String text, Duration patience) {}

    /** Findings with no recovery between them. */
    private static final class Streak {
        private long since = NEVER;
        private @Nullable String reported;

        void add(Finding finding, long at) {
            since = Math.min(since, at);
            if (reported != null || at - since >= finding.patience().toMillis()) {
                reported = finding.text();
            }
        }

        void end() {
            since = NEVER;
            reported = null;
        }
    }

    private final String group;
    private final InstantSource clock;
    private final Streak checks = new Streak();
    private final Streak failures = new Streak();
    private long polledAt = NEVER;
    private long outsideSince = NEVER;
    private long calmSince = NEVER;

    Obstacles(String group, InstantSource clock) {
        this.group = group;
        this.clock = clock;
    }

    /** Quotes only what a broker or Kafka's own client says, as another message may hold a payload. */
    static String describe(Throwable failure) {
        return Failures.chain(failure).stream()
                .filter(ApiException.class::isInstance)
                .map(cause -> cause.getClass().getSimpleName() + ": " + cause.getMessage())
                .findFirst()
                .orElseGet(() -> Failures.summary(failure));
    }

    /** The result of a {@link ReadCheck} that began at the given time. */
    synchronized void checked(@Nullable Finding finding, long at) {
        if (finding == null) {
            checks.end();
        } else {
            checks.add(finding, at);
        }
    }

    synchronized void failed(Throwable failure) {
        failures.add(new Finding("Its Kafka consumer fails with " + describe(failure), REFUSAL), clock.millis());
        calmSince = NEVER;
    }

    synchronized void polling() {
        polledAt = clock.millis();
        if (outsideSince == NEVER) {
            calmSince = Math.min(calmSince, polledAt);
        }
        if (hasPassed(CALM, calmSince)) {
            failures.end();
        }
    }

    /** Until it polls again, the consumer waits for the lane's call, which has a timeout of its own. */
    synchronized void waitingForLane() {
        polledAt = NEVER;
    }

    synchronized void joined() {
        outsideSince = NEVER;
    }

    /** The consumer is new, or has given up its partitions, and now waits for the group. */
    synchronized void joining() {
        polledAt = clock.millis();
        outsideSince = Math.min(outsideSince, polledAt);
    }

    synchronized @Nullable String current() {
        if (checks.reported != null) {
            return checks.reported;
        }
        if (failures.reported != null) {
            return failures.reported;
        }
        if (hasPassed(ABSENCE, polledAt)) {
            return "Its Kafka consumer has not polled for " + ABSENCE.toSeconds()
                    + " s. A thread dump shows what the consumer's thread waits for";
        }
        return hasPassed(ABSENCE, outsideSince)
                ? "Its Kafka consumer has not joined group '" + group + "' in " + ABSENCE.toSeconds()
                        + " s. Another member holds up the rebalance, or the group's coordinator does not answer"
                : null;
    }

    private boolean hasPassed(Duration time, long since) {
        return since != NEVER && clock.millis() - since >= time.toMillis();
    }
}
