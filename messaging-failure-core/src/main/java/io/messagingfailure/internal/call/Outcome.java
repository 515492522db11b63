package io.messagingfailure.internal.call;

import io.messagingfailure.internal.port.Commit;
import org.jspecify.annotations.Nullable;

/** How a call ended. Its transaction is over in every case. */
public sealed interface Outcome<P> {

    /** The proposal's settlement went to the store, with this result, which is never a refusal. */
    record Submitted<P>(P proposal, Commit commit) implements Outcome<P> {}

    /**
     * The handler threw, and what it wrote is rolled back.
     *
     * @param refusal why the proposal's settlement could not commit, if it had one
     */
    record RolledBack<P>(
            P proposal, Throwable cause, @Nullable Throwable refusal) implements Outcome<P> {}

    /** It failed in its hook, in its commit, or by running out of time there. */
    record Failed<P>(Throwable cause) implements Outcome<P> {}

    /** The transaction's connection broke, so what the handler made of that does not count. */
    record ConnectionLost<P>(Throwable cause) implements Outcome<P> {}

    /** The handler returned, outside a transaction, and its maker proposed to settle nothing yet. */
    record Returned<P>() implements Outcome<P> {}
}
