package io.messagingfailure.deadletter;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Something that happened to a dead letter. */
public sealed interface HistoryEntry {

    Instant at();

    /**
     * A failure before the last one.
     *
     * @param failure it has no stack trace, and its message may quote the payload
     */
    record Failed(int attempts, Failure failure) implements HistoryEntry {
        @Override
        public Instant at() {
            return failure.at();
        }
    }

    /** An operator queued it. */
    record Replayed(Instant at, String actor, long actionId) implements HistoryEntry {}

    /** An operator deleted it. */
    record Discarded(Instant at, String actor, long actionId) implements HistoryEntry {}

    /**
     * An operator replaced its value.
     *
     * @param previousValue the value before; null is a tombstone
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Edited(Instant at, String actor, byte @Nullable [] previousValue) implements HistoryEntry {}
}
