package io.messagingfailure.rules;

import java.time.Duration;

/**
 * The retries that a message has had.
 *
 * @param inPlace repeats of its whole batch
 * @param scheduled retries from the inbox, other than under the transient rule
 * @param underTransientRule retries from the inbox under the transient rule
 * @param transientWait the sum of their delays, which jitter and {@code Retry-After} make longer than the backoff's
 */
public record Retries(int inPlace, int scheduled, int underTransientRule, Duration transientWait) {

    /** A first failure. */
    public static final Retries NONE = new Retries(0, 0, 0);

    /** Retries that have waited just as long as the backoff says. */
    public Retries(int inPlace, int scheduled, int underTransientRule) {
        this(inPlace, scheduled, underTransientRule, Duration.ZERO);
    }
}
