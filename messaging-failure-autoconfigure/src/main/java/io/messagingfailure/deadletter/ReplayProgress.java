package io.messagingfailure.deadletter;

/**
 * Where the dead letters of one replay are now. The five parts add up to the total.
 *
 * @param total how many it queued, which grows while {@link DeadLetters#replay} runs
 * @param queued those that wait for their handler
 * @param retrying those that are {@link ReplayState#RETRYING}
 * @param succeeded those that were handled, or dropped by a discard rule
 * @param failedAgain those that returned as dead letters
 * @param cancelled those that an operator discarded while they were queued
 */
public record ReplayProgress(
        long actionId, long total, long queued, long retrying, long succeeded, long failedAgain, long cancelled) {

    /** Whether none is queued or retrying. */
    public boolean finished() {
        return queued + retrying == 0;
    }
}
