package io.messagingfailure.internal.port;

/**
 * What has been tried with a message.
 *
 * @param failures the failed attempts, as a dead letter reports them
 * @param retries the scheduled retries spent, transient ones aside
 * @param transientRetries the scheduled retries spent under the transient rule
 * @param transientMillis the sum of their delays
 * @param strikes the weight of the calls that started with it and never returned
 * @param failed whether it has failed, even if the outage guard excused that
 * @param alone whether it must run in a call of its own
 * @param counted whether it has had its turn in the outage guard's streak
 */
public record Attempts(
        int failures,
        int retries,
        int transientRetries,
        long transientMillis,
        int strikes,
        boolean failed,
        boolean alone,
        boolean counted) {

    public static final Attempts NONE = new Attempts(0, 0, 0, 0, 0, false, false, false);

    /** After a failure that the outage guard put down to an outage. */
    public Attempts excused(boolean failedAlone) {
        return new Attempts(
                failures, retries, transientRetries, transientMillis, 0, true, alone || failedAlone, counted);
    }

    /** After a failure that counts, and whose retry waits for {@code delayMillis}. */
    public Attempts spent(
            int newFailures, boolean underTransientRule, long delayMillis, boolean failedAlone, boolean joinedStreak) {
        return new Attempts(
                failures + newFailures,
                retries + (underTransientRule ? 0 : 1),
                transientRetries + (underTransientRule ? 1 : 0),
                transientMillis + (underTransientRule ? delayMillis : 0),
                0,
                true,
                alone || failedAlone,
                counted || joinedStreak);
    }

    public Attempts withStrikes(int newStrikes) {
        return new Attempts(failures, retries, transientRetries, transientMillis, newStrikes, failed, alone, counted);
    }
}
