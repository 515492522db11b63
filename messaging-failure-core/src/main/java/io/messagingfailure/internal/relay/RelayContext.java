package io.messagingfailure.internal.relay;

import io.messagingfailure.internal.port.StoreException;
import java.time.InstantSource;
import java.util.function.Supplier;

/**
 * What one instance's relay works with.
 *
 * @param holder names this instance in leases, in up to 64 characters
 */
public record RelayContext(
        String holder,
        Supplier<OutboxStore> stores,
        Broker broker,
        Backlog backlog,
        RelayListener listener,
        InstantSource clock) {

    /** @throws StoreException if the store cannot be opened now */
    OutboxStore store() {
        return stores.get();
    }

    long now() {
        return clock.millis();
    }
}
