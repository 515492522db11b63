package io.messagingfailure.support;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.Store;
import java.util.List;

/** An empty store, real or simulated, with what its contract needs beside the ports. */
public interface StoreBackend extends AutoCloseable {

    String HANDLER = "handler";
    String GROUP = "group";

    Store store();

    Positions positions();

    /** The same positions, as another instance reaches them. */
    Positions rival();

    /** Writes as a handler or an interceptor does, in the store's transaction. */
    void apply(int id);

    /** What has been applied and has committed, in order of id. */
    List<Integer> applied();

    /** In sequence order. */
    List<DeadLetter> deadLetters();

    /** Queues these dead letters alone, and forgets all other replays. */
    void queue(List<DeadLetter> letters, boolean includeOvertaken);

    /** Deletes the dead letters behind the store's back. */
    void deleteDeadLetters();

    /** The revision of the handler's controls. */
    long revision();

    /** Fails if the store was misused, or has kept a connection. */
    @Override
    void close();
}
