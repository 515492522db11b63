package io.messagingfailure.rules;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import java.time.Duration;

/**
 * How a handler retries failures that match no rule of the user's.
 *
 * @param maxRetries the scheduled retries of the default rule
 * @param backoff their delays, and those of the transient rule
 * @param transientRetryFor how much delay the transient rule's retries add up to
 */
public record RetryDefaults(int maxRetries, Backoff backoff, Duration transientRetryFor) {

    /** The values that apply when no property is set. */
    public static final RetryDefaults STANDARD =
            new RetryDefaults(3, new Backoff(ofSeconds(1), 4, ofMinutes(5)), ofHours(1));

    /** Refuses values outside their ranges. */
    public RetryDefaults {
        if (maxRetries < 0) {
            throw new IllegalArgumentException("max-retries must be 0 or more, but is " + maxRetries);
        }
        if (!Backoff.isInRange(transientRetryFor)) {
            throw new IllegalArgumentException("transient-retry-for must be between 0ms and " + Backoff.LONGEST.toDays()
                    + "d, but is " + transientRetryFor);
        }
    }
}
