package io.messagingfailure.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.messagingfailure.deadletter.DeadLetter;
import io.messagingfailure.internal.port.Positions;
import io.messagingfailure.internal.port.Store;
import io.messagingfailure.support.StoreBackend;
import java.util.Comparator;
import java.util.List;

/** The simulated database under the store's contract, in a world that has no faults and never runs. */
public final class SimBackend implements StoreBackend {

    private final World world = new World(0, new Setup());
    private final SimStore store = connect();

    private SimStore connect() {
        return new SimStore(world, world.start(), Witness.NONE);
    }

    @Override
    public Store store() {
        return store;
    }

    @Override
    public Positions positions() {
        return store;
    }

    @Override
    public Positions rival() {
        return connect();
    }

    @Override
    public void apply(int id) {
        store.write(new Sent(id, null, Kind.HEALTHY, null));
    }

    @Override
    public List<Integer> applied() {
        return world.applied().stream().map(sent -> sent.id).sorted().toList();
    }

    @Override
    public List<DeadLetter> deadLetters() {
        return world.tables.letters.values().stream()
                .sorted(Comparator.comparingLong(letter -> letter.row().seq()))
                .map(letter -> SimStore.letter(letter.id(), letter.row()))
                .toList();
    }

    @Override
    public void queue(List<DeadLetter> letters, boolean includeOvertaken) {
        List.copyOf(world.tables.letters.keySet()).forEach(world.tables::endReplay);
        letters.forEach(letter -> world.tables.queue(letter.id(), includeOvertaken));
    }

    @Override
    public void deleteDeadLetters() {
        world.tables.letters.clear();
    }

    @Override
    public long revision() {
        return world.tables.control.revision();
    }

    @Override
    public void close() {
        assertThat(world.violations).isEmpty();
    }
}
