package io.messagingfailure.test;

import java.time.Instant;
import java.time.InstantSource;

/** A time that stands still until it is moved. */
final class TestClock implements InstantSource {

    private volatile Instant now = Instant.now();

    void set(Instant time) {
        now = time;
    }

    @Override
    public Instant instant() {
        return now;
    }
}
