package io.messagingfailure.deadletter;

/**
 * A message that failed for good.
 *
 * @param id its id, which it keeps through replays; 0 for a {@link DeadLetterInterceptor} that sees it the first time
 * @param handler the name of the handler that failed
 * @param group the consumer group
 * @param envelope the original record
 * @param attempts how many attempts failed since it arrived or was last replayed; bisecting does not count
 * @param failure the last failure
 */
public record DeadLetter(long id, String handler, String group, Envelope envelope, int attempts, Failure failure) {

    /** The same dead letter with another record. Only a changed value and changed headers are stored. */
    public DeadLetter withEnvelope(Envelope newEnvelope) {
        return new DeadLetter(id, handler, group, newEnvelope, attempts, failure);
    }

    /** The same dead letter with another failure. */
    public DeadLetter withFailure(Failure newFailure) {
        return new DeadLetter(id, handler, group, envelope, attempts, newFailure);
    }
}
