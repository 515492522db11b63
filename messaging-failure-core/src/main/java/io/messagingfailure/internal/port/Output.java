package io.messagingfailure.internal.port;

/**
 * A transaction synchronization for what a handler has sent to another system, in a transaction of that system's. The
 * store commits it between its own statements and its own commit, so the output may be repeated but is never lost.
 */
public interface Output {

    /** Whether the handler has sent anything. */
    boolean isPending();

    /** Commits the other system's transaction. If this throws, the call has failed and the store rolls back. */
    void commit();
}
