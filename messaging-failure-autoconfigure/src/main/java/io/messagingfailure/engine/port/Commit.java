package io.messagingfailure.engine.port;

/** How a commit ended. The transaction is over in every case. */
public sealed interface Commit {

    Commit DONE = new Done();
    Commit FENCED = new Fenced();

    /** Everything is stored. */
    record Done() implements Commit {}

    /** Rolled back: a position has another owner or version, or a replay was withdrawn. Nobody is to blame. */
    record Fenced() implements Commit {}

    /**
     * Rolled back through the handler's doing: it left the transaction rollback-only, swallowed an SQL error or a
     * deadlock, or what it wrote failed to flush or to commit. The versions, read under a lock, confirm it.
     */
    record Refused(Throwable cause) implements Commit {}

    /** The commit threw, and the versions could not be read afterwards or have moved on. */
    record Unknown(Throwable cause) implements Commit {}
}
