package io.messagingfailure.rules;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The retries that a message has had.
 *
 * @param inPlace repeats of its whole batch
 * @param scheduled retries from the inbox, other than under the transient rule
 * @param underTransientRule retries from the inbox under the transient rule
 * @param transientWait how much of their delays counts against {@code transient-retry-for}, or null for all that the
 *     backoff gives them
 */
public record Retries(
        int inPlace,
        int scheduled,
        int underTransientRule,
        @Nullable Duration transientWait) {

    /** A first failure. */
    public static final Retries NONE = new Retries(0, 0, 0);

    /** Retries that have waited just as long as the backoff says. */
    public Retries(int inPlace, int scheduled, int underTransientRule) {
        this(inPlace, scheduled, underTransientRule, null);
    }
}
