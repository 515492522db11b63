package io.messagingfailure.internal.operations;

import io.messagingfailure.deadletter.Envelope;
import org.jspecify.annotations.Nullable;

/** Reads records as their handlers do. */
@FunctionalInterface
public interface Payloads {

    /**
     * What a handler makes of a record, as text.
     *
     * @param key null unless the handler reads it
     * @param problem why the record could not be read, which may quote it
     */
    record Reading(
            @Nullable String key,
            @Nullable String value,
            @Nullable String problem) {}

    /** Keeps the deserializers of one request. */
    interface Reader extends AutoCloseable {

        /** Null if this application has no handler for the record, or that has nothing to make of it. */
        @Nullable
        Reading read(String group, Envelope record);

        @Override
        void close();
    }

    Reader open();
}
