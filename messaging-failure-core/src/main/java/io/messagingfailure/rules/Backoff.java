package io.messagingfailure.rules;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Delays that grow by a factor up to a cap.
 *
 * @param initial the first delay, at least a millisecond
 * @param multiplier the factor, at least one
 * @param max the cap, from {@code initial} to {@link #LONGEST}
 */
public record Backoff(Duration initial, double multiplier, Duration max) {

    /** The limit on every delay, which keeps sums of times far from overflowing. */
    public static final Duration LONGEST = Duration.ofDays(36_500);

    /** Refuses values outside their ranges. */
    public Backoff {
        if (initial.compareTo(Duration.ofMillis(1)) < 0
                || !(multiplier >= 1)
                || max.compareTo(initial) < 0
                || max.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException("A backoff needs initial >= 1ms, multiplier >= 1 and max between initial"
                    + " and " + LONGEST.toDays() + "d, but has " + initial + ", " + multiplier + " and " + max);
        }
    }

    /** Whether {@code delay} is from zero to {@link #LONGEST}. */
    static boolean isInRange(@Nullable Duration delay) {
        return delay != null && !delay.isNegative() && delay.compareTo(LONGEST) <= 0;
    }

    /** The delay after {@code earlierDelays} earlier ones. */
    public Duration delay(int earlierDelays) {
        double millis = initial.toMillis() * Math.pow(multiplier, earlierDelays);
        return millis >= max.toMillis() ? max : Duration.ofMillis((long) millis);
    }

    /** The sum of the first {@code count} delays. */
    double totalMillis(int count) {
        double total = 0;
        for (int i = 0; i < count; i++) {
            Duration delay = delay(i);
            if (multiplier == 1 || delay.equals(max)) {
                return total + (double) (count - i) * delay.toMillis();
            }
            total += delay.toMillis();
        }
        return total;
    }
}
