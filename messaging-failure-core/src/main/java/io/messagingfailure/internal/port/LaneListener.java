package io.messagingfailure.internal.port;

import io.messagingfailure.deadletter.DeadLetter;
import org.jspecify.annotations.Nullable;

/** Hears what the lanes of one handler have done, on their threads. Fates are reported after they have committed. */
public interface LaneListener {

    /** What is counted, in messages. */
    enum Count {
        HANDLED,
        RETRIED,
        DISCARDED,
        BYPASSED,
        /** It could not be moved to the dead letters, and stays in the inbox for now. */
        REQUEUED,
        DUPLICATE,
        /** A tombstone. */
        SKIPPED,
        /** A replay that did not run, because a later message of its key has taken effect. */
        OVERTAKEN
    }

    /** One handler call, with its transaction. */
    @FunctionalInterface
    interface CallScope {

        void end(@Nullable Throwable failure);
    }

    default void counted(Count count, int messages) {}

    default void deadLettered(DeadLetter deadLetter) {}

    /** A call begins on this thread, which also ends it. Several calls may run at once. */
    default CallScope calling(int size, Origins origins) {
        return failure -> {};
    }
}
