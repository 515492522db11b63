package io.messagingfailure.rules;

import java.time.Duration;

/**
 * Delays that grow by a factor up to a cap.
 *
 * @param initial the first delay, at least a millisecond
 * @param multiplier the factor, at least one
 * @param max the cap, at least {@code initial}
 */
public record Backoff(Duration initial, double multiplier, Duration max) {

    /** Refuses values outside their ranges. */
    public Backoff {
        if (initial.toMillis() < 1 || !(multiplier >= 1) || max.compareTo(initial) < 0) {
            throw new IllegalArgumentException("A backoff needs initial >= 1ms, multiplier >= 1 and max >= initial, but"
                    + " has " + initial + ", " + multiplier + " and " + max);
        }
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
