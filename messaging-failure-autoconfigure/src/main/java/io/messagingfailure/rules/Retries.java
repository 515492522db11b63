package io.messagingfailure.rules;

/**
 * The retries that a message has had.
 *
 * @param inPlace repeats of its whole batch
 * @param scheduled retries from the inbox, other than under the transient rule
 * @param underTransientRule retries from the inbox under the transient rule
 */
public record Retries(int inPlace, int scheduled, int underTransientRule) {

    /** A first failure. */
    public static final Retries NONE = new Retries(0, 0, 0);
}
