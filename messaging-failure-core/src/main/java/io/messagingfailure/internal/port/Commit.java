package io.messagingfailure.internal.port;

/** How a commit ended. The transaction is over in every case. */
public sealed interface Commit {

    Commit DONE = new Done();
    Commit FENCED = new Fenced();

    /** Everything is stored. */
    record Done() implements Commit {}

    /**
     * Rolled back: a position has another owner or version, a replay was withdrawn, or another lane has handled a
     * message with the same id, or the database found a serialization conflict. Nobody is to blame.
     */
    record Fenced() implements Commit {}

    /**
     * Rolled back, and not through the store's own statements: the handler left the transaction rollback-only or
     * swallowed an SQL error or a deadlock, or what it wrote failed to flush or to commit. The versions, read under a
     * lock, confirm it.
     *
     * @param connectionLost whether the connection broke meanwhile, which may or may not be the handler's doing
     */
    record Refused(Throwable cause, boolean connectionLost) implements Commit {}

    /** The commit threw, and the versions could not be read afterwards or have moved on. */
    record Unknown(Throwable cause) implements Commit {}
}
