package io.messagingfailure.internal.port;

/** A transaction that is bound to the call's thread, so that the handler's writes join it. It may have no connection until its first statement. */
public interface Transaction {

    /**
     * Flushes the handler's writes, applies the settlement and commits.
     *
     * @throws StoreException if the store's own statements failed; the transaction is rolled back
     */
    Commit commit(Settlement settlement);

    /**
     * Rolls back. It never throws, and does nothing once the transaction is over.
     *
     * @return false if it found the connection broken, or the database read-only
     */
    boolean rollback();

    /**
     * Breaks the connection, so that its locks go and a statement that hangs returns. Another thread calls it, and the
     * lane still calls {@link #rollback()}. It never throws, and does nothing once the transaction is over.
     */
    void abort();

    /** Has it tell of the time in which it waits for its connection. */
    default void reportWaits(Waiting waiting) {}

    /**
     * Checks that the handler had a connection that it could write on, if it asked for one. Only a rollback finds
     * out about a read-only database.
     *
     * @throws StoreException if not, whatever the handler made of that
     */
    default void requireConnection() {}

    /** Is told, on the transaction's thread, of a wait for a connection. */
    interface Waiting {

        Waiting UNTIMED = new Waiting() {};

        default void waitBegins() {}

        default void waitEnds() {}
    }
}
