package io.messagingfailure.internal.port;

/**
 * What has been tried with a message.
 *
 * @param failures the failed attempts, as a dead letter reports them
 * @param retries the scheduled retries spent, transient ones aside
 * @param transientRetries the scheduled retries spent under the transient rule
 * @param transientMillis the sum of those of their delays during which another message succeeded
 * @param strikes how many calls in a row started with it and never returned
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
        boolean counted,
        Standing standing) {

    public static final Attempts NONE = new Attempts(0, 0, 0, 0, 0, false, false, false, Standing.NONE);

    /** What the outage guard makes of a message's last failure. The names are stored. */
    public enum Standing {
        /** It has not failed, or the guard has no say in it. */
        NONE,
        /** Nobody knows whether the failure is the message's own. */
        DOUBTED,
        /** As doubted, and out of retries: it waits for evidence that the handler works. */
        HELD,
        /** It failed transiently, and its wait is short or was asked for by the other side. */
        TRANSIENT,
        /** It failed transiently, and may be tried before its long wait is over. */
        PROBED;

        /** Whether it becomes a dead letter only on evidence. */
        public boolean isDoubted() {
            return this == DOUBTED || this == HELD;
        }
    }

    /** After a failure that spends no retry. */
    public Attempts afterFailure(int newFailures, boolean failedAlone, boolean joinedStreak, Standing newStanding) {
        return new Attempts(
                failures + newFailures,
                retries,
                transientRetries,
                transientMillis,
                0,
                true,
                alone || failedAlone,
                counted || joinedStreak,
                newStanding);
    }

    public Attempts withRetry() {
        return new Attempts(
                failures, retries + 1, transientRetries, transientMillis, strikes, failed, alone, counted, standing);
    }

    /** Spends a retry under the transient rule, after {@code waitedMillis} in all. */
    public Attempts withTransientRetry(long waitedMillis) {
        return new Attempts(
                failures, retries, transientRetries + 1, waitedMillis, strikes, failed, alone, counted, standing);
    }

    public Attempts withStrikes(int newStrikes) {
        return new Attempts(
                failures, retries, transientRetries, transientMillis, newStrikes, failed, alone, counted, standing);
    }
}
