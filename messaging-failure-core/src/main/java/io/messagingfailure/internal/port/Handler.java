package io.messagingfailure.internal.port;

import io.messagingfailure.deadletter.Envelope;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The user's code, as one lane calls it. */
public interface Handler {

    /** Decodes a record afresh. It never throws, and nothing that it returns can change {@code envelope}. */
    Decoded decode(Envelope envelope);

    /** Where {@link #decode} may also run, beside the lane's thread; null if it must not. */
    default @Nullable Executor decodingExecutor() {
        return null;
    }

    /**
     * Tells an item, just before its call, how it is being delivered.
     *
     * @param attempt from 1
     * @param deadLetterId the dead letter that is being replayed, or 0
     */
    default void delivering(Decoded.Item item, int attempt, long deadLetterId) {}

    /**
     * Whether what the handler does has committed when it returns, as with a listener outside the lane's transaction.
     * The lane then repeats as little as it can, and may settle several calls at once.
     */
    default boolean commitsItself() {
        return false;
    }

    /**
     * Runs a call's transaction once, on this thread and inside the hooks. What it throws before that is the call's
     * failure.
     *
     * @param transaction begins, calls {@link #handle} and ends; it returns what the call failed with, or null
     */
    default void around(List<Decoded.Item> items, Supplier<@Nullable Throwable> transaction) {
        Throwable unused = transaction.get();
    }

    /**
     * Calls the handler with at least one item, and throws exactly what the handler threw.
     *
     * @throws RearrangedException around that, if the handler or its advice had moved items in its list
     */
    void handle(List<Decoded.Item> items) throws Throwable;

    /** Frees what was made for the lane, once that has ended. */
    default void close() {}
}
