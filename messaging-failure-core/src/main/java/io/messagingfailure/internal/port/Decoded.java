package io.messagingfailure.internal.port;

import org.jspecify.annotations.Nullable;

/** What decoding made of a record. */
public sealed interface Decoded {

    Decoded SKIPPED = new Skipped();

    /**
     * Something that the handler can be called with.
     *
     * @param argument the element of the handler's batch
     * @param value the value inside {@code argument} if that is a record, which names the item too
     * @param immutable whether no handler can change it, so that a re-run may use it again
     * @param messageId its id for deduplication, unique across topics
     * @param coalesceKey equal for the messages that supersede one another
     * @param group equal for the messages that may share a call
     */
    record Item(
            Object argument,
            @Nullable Object value,
            boolean immutable,
            @Nullable MessageId messageId,
            @Nullable Object coalesceKey,
            @Nullable String group)
            implements Decoded {}

    /**
     * Decoding failed, and the rules decide.
     *
     * @param ownDeserializer whether the application's deserializer threw, which may depend on something that is down
     */
    record Undecodable(Throwable cause, boolean ownDeserializer) implements Decoded {}

    /** A tombstone for a handler that cannot take one. It is dead-lettered at once. */
    record Tombstone(Throwable reason) implements Decoded {}

    /** A tombstone that the user chose to skip. */
    record Skipped() implements Decoded {}
}
