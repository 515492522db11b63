package io.messagingfailure.e2e;

import static io.messagingfailure.e2e.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;

/** Holds threads of the application, deaf to interrupts, until a test opens it. */
final class Gate implements AutoCloseable {

    private final CompletableFuture<Boolean> open = new CompletableFuture<>();
    private volatile boolean reached;

    void pass() {
        reached = true;
        open.join();
    }

    void awaitArrival() {
        eventually(() -> assertThat(reached).as("a thread is at the gate").isTrue());
    }

    void open() {
        open.complete(true);
    }

    @Override
    public void close() {
        open();
    }
}
