package com.example.orders.demo;

import io.messagingfailure.deadletter.DeadLetterFilter;
import io.messagingfailure.deadletter.DeadLetters;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.springframework.context.annotation.Profile;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** What has really been stored, so that the demo reports nothing else. */
@Component
@Profile("demo")
class Progress {

    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final JdbcClient jdbc;
    private final DeadLetters deadLetters;

    Progress(JdbcClient jdbc, DeadLetters deadLetters) {
        this.jdbc = jdbc;
        this.deadLetters = deadLetters;
    }

    long imported() {
        return jdbc.sql("select count(*) from imported_order").query(Long.class).single();
    }

    long quoted() {
        return jdbc.sql("select count(*) from parcel_quote").query(Long.class).single();
    }

    long deadLetters() {
        return deadLetters.count(DeadLetterFilter.ANY).total();
    }

    /** Returns whether the condition came true in time. */
    boolean await(BooleanSupplier condition) {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (!condition.getAsBoolean()) {
            if (Instant.now().isAfter(deadline)) {
                return false;
            }
            LockSupport.parkNanos(Duration.ofMillis(250).toNanos());
        }
        return true;
    }

    @Override
    public String toString() {
        return "Imported: " + imported() + ". Dead letters: " + deadLetters() + ".";
    }
}
