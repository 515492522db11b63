package io.messagingfailure.engine.control;

import org.jspecify.annotations.Nullable;

/**
 * What a key waits for in one partition.
 *
 * @param head the key's oldest unfinished message
 * @param deadLetterId the dead letter that holds the key or that the head is a replay of; otherwise null
 * @param behind how many later messages of the key are in the inbox
 */
public record KeyWait(
        Reason reason, WaitingMessage head, @Nullable Long deadLetterId, long behind) {

    /** Why the head has not finished. */
    public enum Reason {
        /** It has failed, and runs again when it is due. */
        RETRY,
        /** It has not failed, and waits for the handler to come to it. */
        TURN,
        /** It has failed for good, and is still to be written as a dead letter. */
        DEAD_LETTER_WRITE,
        /** It is a dead letter, and holds the key until it is replayed or discarded. */
        DEAD_LETTER
    }
}
