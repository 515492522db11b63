package io.messagingfailure.internal.jdbc.operator;

import io.messagingfailure.engine.control.HandlerInfo;
import io.messagingfailure.internal.jdbc.Tables;
import io.messagingfailure.internal.runtime.Chore;
import io.messagingfailure.internal.runtime.HandlerRunners;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** Keeps telling other instances and applications what this one's handlers read, so that they know an orphan. */
public final class Announcement implements Chore {

    private final Access access;

    public Announcement(Supplier<Tables> tables, HandlerRunners local, String application, Clock clock) {
        this.access = new Access(tables, local, application, List.of(), clock);
    }

    @Override
    public Duration interval() {
        return Readers.LIFETIME.dividedBy(3);
    }

    @Override
    public boolean runChunk() {
        try {
            for (HandlerInfo handler : access.localHandlers()) {
                Readers.announce(
                        access.tables().get(),
                        handler,
                        access.application(),
                        access.clock().millis());
            }
            return false;
        } catch (RuntimeException e) {
            throw Tables.explain("record what the handlers read", e);
        }
    }
}
