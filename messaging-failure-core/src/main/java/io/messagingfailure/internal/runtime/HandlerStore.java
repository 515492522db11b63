package io.messagingfailure.internal.runtime;

import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.engine.control.HandlerReport;
import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.engine.control.KeyWait;
import io.messagingfailure.engine.control.Overview;
import io.messagingfailure.engine.control.WaitingMessage;
import io.messagingfailure.internal.operations.Diagnostics;
import io.messagingfailure.internal.operations.Waiting;
import io.messagingfailure.internal.port.Partition;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What {@link Handlers} needs of the database. Every method may throw {@link OperationException}. */
public interface HandlerStore {

    /**
     * What the database says of one handler.
     *
     * @param streak the longest of the outage guard's streaks in its partitions
     * @param held whether the guard has held messages of any of them for long enough to report it
     * @param offsets the position of each partition that has one
     */
    record Stored(
            HandlerReport.@Nullable Pause pause,
            int streak,
            boolean held,
            Map<Partition, Long> offsets,
            @Nullable WaitingMessage oldestWaiting) {}

    /**
     * What a handler has yet to finish, as far as the database knows.
     *
     * @param offsets the position of each partition that has one
     * @param oldestTimestamp that of the oldest message in the inbox that is no replay, or null
     */
    record Unfinished(
            Map<Partition, Long> offsets,
            long inbox,
            @Nullable Long oldestTimestamp) {}

    Overview overview();

    Unfinished unfinished(HandlerInfo handler);

    Waiting waiting(HandlerInfo handler);

    /** Does what {@link Diagnostics#ask} says. */
    long ask(
            HandlerInfo handler,
            boolean givesUp,
            @Nullable String causeId,
            Waiting.@Nullable Counted seen,
            String actor);

    Stored read(HandlerInfo handler);

    List<KeyWait> waitingFor(HandlerInfo handler, byte[] key);

    void pause(HandlerInfo handler, String actor);

    void resume(HandlerInfo handler, String actor);

    void release(HandlerInfo handler, String actor);
}
