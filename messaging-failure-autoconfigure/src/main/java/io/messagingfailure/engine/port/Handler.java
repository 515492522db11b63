package io.messagingfailure.engine.port;

import io.messagingfailure.deadletter.Envelope;
import java.util.List;

/** The user's code, as one lane calls it. */
public interface Handler {

    /** Decodes a record afresh. It never throws, and nothing that it returns can change {@code envelope}. */
    Decoded decode(Envelope envelope);

    /** Calls the handler with at least one item, and throws exactly what the handler threw. */
    void handle(List<Decoded.Item> items) throws Throwable;

    /** Frees what was made for the lane, once that has ended. */
    default void close() {}
}
