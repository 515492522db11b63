package io.messagingfailure.internal.operations;

import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.deadletter.OperationException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Says why a handler's messages wait, and acts on those. Every method may throw {@link OperationException}. */
public interface Diagnostics {

    /** The failure behind the handler's state in this instance, if there is one. */
    @Nullable
    Failure cause(String handler);

    Waiting waiting(String handler);

    /**
     * Asks the owners of the handler's partitions to try its failed messages now, or to make dead letters of them.
     *
     * @param causeId a {@link Waiting.Cause#id()}, or null for every cause
     * @param seen what was counted. If messages that were untried then have failed since, the request leaves all that have failed since
     * @return how many there are at this moment
     */
    long ask(String handler, boolean givesUp, @Nullable String causeId, Waiting.@Nullable Counted seen, String actor);

    /** By the name of each handler whose lag is known. It waits for Kafka. */
    Map<String, Lag> lags();
}
