package io.messagingfailure.internal.runtime;

import io.messagingfailure.deadletter.OperationException;
import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.engine.control.HandlerReport;
import io.messagingfailure.engine.control.Handlers;
import io.messagingfailure.engine.control.KeyWait;
import io.messagingfailure.engine.control.Overview;
import io.messagingfailure.engine.control.WaitingMessage;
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

    Overview overview();

    Stored read(HandlerInfo handler);

    List<KeyWait> waitingFor(HandlerInfo handler, byte[] key);

    void pause(HandlerInfo handler, String actor);

    void resume(HandlerInfo handler, String actor);

    void release(HandlerInfo handler, String actor);
}
