package io.messagingfailure.simulation;

import java.time.Instant;
import java.time.InstantSource;

/** A clock that moves only when it is told to. */
public final class SimClock implements InstantSource {

    private long millis = Instant.parse("2026-03-29T00:30:00Z").toEpochMilli();

    @Override
    public long millis() {
        return millis;
    }

    @Override
    public Instant instant() {
        return Instant.ofEpochMilli(millis);
    }

    public void advance(long by) {
        millis += by;
    }

    void advanceTo(long time) {
        millis = Math.max(millis, time);
    }
}
