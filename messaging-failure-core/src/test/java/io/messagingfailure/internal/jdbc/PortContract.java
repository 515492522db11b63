package io.messagingfailure.internal.jdbc;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.deadletter.Envelope;
import io.messagingfailure.deadletter.Failure;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.Store;
import io.messagingfailure.simulation.SimBackend;
import io.messagingfailure.support.StoreBackend;
import io.messagingfailure.support.TestDatabase;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The base of the contract of {@link Store} and {@link Positions}: each test runs on every database, and on the simulated one. */
@ParameterizedClass(name = "{0}")
@MethodSource("io.messagingfailure.internal.jdbc.PortContract#backends")
@Timeout(60)
abstract class PortContract extends StoreFixture {

    @Parameter
    Supplier<StoreBackend> opener;

    StoreBackend backend;

    static Stream<Named<Supplier<StoreBackend>>> backends() {
        return Stream.concat(
                Stream.of(Named.<Supplier<StoreBackend>>of("SIMULATED", SimBackend::new)),
                TestDatabase.available().stream()
                        .map(kind -> Named.<Supplier<StoreBackend>>of(kind.name(), () -> new DatabaseBackend(kind))));
    }

    @BeforeEach
    void openStore() {
        backend = opener.get();
        store = backend.store();
        positions = backend.positions();
        claim(positions, ORDERS, "me");
    }

    @AfterEach
    void closeStore() {
        backend.close();
    }

    void queueAll() {
        backend.queue(backend.deadLetters(), false);
    }

    static DeadLetter letter(long id, Envelope envelope, Failure failure) {
        return new DeadLetter(id, StoreBackend.HANDLER, StoreBackend.GROUP, envelope, 4, failure);
    }
}
