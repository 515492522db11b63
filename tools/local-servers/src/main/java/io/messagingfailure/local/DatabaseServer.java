package io.messagingfailure.local;

/** A database server on loopback whose data lasts until it is closed. */
public interface DatabaseServer extends AutoCloseable {

    /** Creates an empty database. */
    LocalDatabase createDatabase();

    /** Stops the server and keeps its data. Open connections break. */
    void stop();

    /** Ends the server at once, so that it has to recover from its log at the next start. Needs a POSIX system. */
    void crash();

    /** Starts the stopped server on the same port and data. */
    void startAgain();

    /** Stops the server and deletes its data. The end of the JVM does the same. */
    @Override
    void close();
}
