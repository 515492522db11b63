package io.messagingfailure.test;

/** What has become of a message so far. A message that coalescing superseded has the fate of the one that won. */
public enum Fate {
    /** It has yet to finish: it waits for a retry, for an earlier message of its key, or for its handler. */
    WAITING,
    /** The handler's transaction committed with it. */
    HANDLED,
    /** It was stored as a dead letter. */
    DEAD_LETTERED,
    /** A discard rule dropped it. */
    DISCARDED,
    /** It was dropped because a message with its id had been handled. */
    DUPLICATE,
    /** It is a tombstone, and the handler skips those. */
    SKIPPED
}
