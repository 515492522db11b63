package io.messagingfailure.deadletter;

/**
 * Where the dead letters of one replay are now. The six parts add up to the total.
 *
 * @param total how many it takes, which is an estimate while {@link DeadLetters#replay} runs
 * @param queued those that are in their first attempt, wait for it, or are still to be queued
 * @param retrying those that have failed in this replay, and have not yet returned as dead letters
 * @param succeeded those that were handled, or dropped by a discard rule or as duplicates
 * @param failedAgain those that returned as dead letters
 * @param cancelled those that were discarded while they were queued, or left untried because the replay was stopped
 * @param overtaken those that stay dead letters, untried, because they were overtaken after they had been queued
 */
public record ReplayProgress(
        long actionId,
        long total,
        long queued,
        long retrying,
        long succeeded,
        long failedAgain,
        long cancelled,
        long overtaken) {

    /** Whether none is queued or retrying. */
    public boolean finished() {
        return queued + retrying == 0;
    }
}
