package io.messagingfailure.deadletter;

/** Whether a dead letter is being replayed. */
public enum ReplayState {
    /** It is not. */
    DEAD,
    /** It waits for its handler. */
    QUEUED,
    /** Its replay is in the inbox, where it waits for a retry or for an earlier message of its key. */
    RETRYING
}
