package io.messagingfailure.internal.port;

/** A transaction that is bound to the lane's thread, so that the handler's writes join it. */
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
}
